// Evaluates until standard input ends, then prints the kinds of answer that it got.
import { readFileSync } from "node:fs";
import { loadPolicy } from "../../dist/server/engine/load.js";

const [wasmFile, deadlineMs] = process.argv.slice(2);
const source = { wasm: readFileSync(wasmFile), data: "{}" };
const policy = await loadPolicy(source, { deadlineMs: Number(deadlineMs), memoryMb: 256 });
const kinds = new Set();
process.stdin.resume();
console.log("started");
while (!process.stdin.readableEnded) kinds.add((await policy.evaluate("t/numbers_up_to", "100000", 0)).kind);
await policy.close();
console.log([...kinds].join());
