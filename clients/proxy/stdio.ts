import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Gate, rpc } from "../typescript/src/guard/index.js";
import { openBridge, type Route } from "./bridge.js";
import { exactJson } from "./exact-json.js";
import { decode, MAX_MESSAGE_BYTES, readLines } from "./frames.js";
import { Quota, REQUEST_BYTES } from "./quota.js";

/** How long the requests in flight may take once the client has closed its end. */
const DRAIN_MS = 10_000;

/** Serves one client until it leaves or `stopped` resolves. Rejects if the server goes first. */
export async function serveStdio(route: Route, stopped: Promise<unknown>): Promise<void> {
  const clientLeft = once(process.stdout, "error");
  const quota = new Quota(route.guard.onError);
  const bridge = openBridge(route, write, { quota });
  const served = readRequests(bridge.gate, quota).then(() =>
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

async function readRequests(gate: Gate, quota: Quota): Promise<void> {
  const context = { sessionId: randomUUID() };
  for await (const frame of readLines(process.stdin)) {
    const { messages, refusal } = decode(frame);
    for (const raw of messages) {
      const excess = quota.excess();
      const message = excess && rpc.readMessage(raw);
      if (message && rpc.isRequest(message)) {
        void write({
          jsonrpc: "2.0",
          id: message.id,
          ...rpc.failure(rpc.INTERNAL_ERROR, `${excess}. Nothing was run.`),
        });
      } else {
        const served = gate.fromClient(raw, context);
        void served?.finally(quota.hold(frame.text.length / messages.length + REQUEST_BYTES));
      }
    }
    if (refusal) await write(refusal);
    // Even refusals would pile up for a client that doesn't read.
    if (process.stdout.writableLength > MAX_MESSAGE_BYTES) await once(process.stdout, "drain");
  }
}

function write(message: object): Promise<void> {
  return new Promise((resolve) => process.stdout.write(`${exactJson.stringify(message)}\n`, () => resolve()));
}
