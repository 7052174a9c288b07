import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Gate } from "../typescript/src/guard/index.js";
import { openBridge, type Route } from "./bridge.js";
import { exactJson } from "./exact-json.js";
import { decode, readLines } from "./frames.js";

/** How long the requests in flight may take once the client has closed its end. */
const DRAIN_MS = 10_000;

/** Serves one client until it leaves or `stopped` resolves. Rejects if the server goes first. */
export async function serveStdio(route: Route, stopped: Promise<unknown>): Promise<void> {
  const clientLeft = once(process.stdout, "error");
  const bridge = openBridge(route, write);
  const served = readRequests(bridge.gate).then(() =>
    Promise.race([bridge.gate.settled(), sleep(DRAIN_MS, undefined, { ref: false })]),
  );
  const failed = bridge.lost.then((cause) => {
    throw new Error(cause);
  });
  try {
    await Promise.race([served, failed, stopped, clientLeft]);
  } finally {
    process.stdin.destroy();
    await bridge.close();
  }
}

async function readRequests(gate: Gate): Promise<void> {
  const context = { sessionId: randomUUID() };
  for await (const frame of readLines(process.stdin)) {
    const { messages, refusal } = decode(frame);
    for (const message of messages) gate.fromClient(message, context);
    if (refusal) await write(refusal);
  }
}

function write(message: object): Promise<void> {
  return new Promise((resolve) => process.stdout.write(`${exactJson.stringify(message)}\n`, () => resolve()));
}
