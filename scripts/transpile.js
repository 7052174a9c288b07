// Writes the JavaScript of a checkout's sources to its `dist`. It reads no types, which makes it much faster than tsc.
// Usage: node scripts/transpile.js [CHECKOUT]
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformFileSync } from "@swc/core";

const SOURCE_FOLDERS = ["server", "clients/typescript/src"];
const OPTIONS = { swcrc: false, jsc: { parser: { syntax: "typescript" }, target: "es2023" } };

const [checkout = "."] = process.argv.slice(2);
for (const folder of SOURCE_FOLDERS) {
  for (const name of readdirSync(join(checkout, folder), { recursive: true })) {
    if (!/(?<!\.d)\.ts$/.test(name)) continue;
    const output = join(checkout, "dist", folder, name.replace(/ts$/, "js"));
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, transformFileSync(join(checkout, folder, name), OPTIONS).code);
  }
}
