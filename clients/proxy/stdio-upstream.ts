import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";
import { decode, type Frame, readLines } from "./frames.js";
import { takeIn } from "./intake.js";
import { endTree, inheritedEnvironment, spawnTree } from "./process-tree.js";
import type { Quota } from "./quota.js";
import type { CommandTarget, Upstream, UpstreamListener } from "./upstream.js";

const GRACE_MS = 1000;
/** What a queued write takes beyond its text. */
const WRITE_BYTES = 512;

export function spawnUpstream(
  { command, passEnv, env = inheritedEnvironment(passEnv), cwd, readLog }: CommandTarget,
  listener: Pick<UpstreamListener, "message" | "lost">,
  quota: Quota,
): Upstream {
  const child = spawnTree(command, { env, cwd });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      resolve(`The server could not be started (${error.code})`),
    );
    child.on("exit", (code, signal) => resolve(`The server exited (${signal ?? `code ${code}`})`));
  });
  // A write to a dead server fails. The exit handler reports that, with the cause.
  child.stdin.on("error", () => {});
  const logged = readLog?.(child.stderr, quota).catch(() => {});
  if (!readLog) child.stderr.pipe(process.stderr);

  function send(message: JsonObject): void {
    // A request was let in by the quota. Anything else would pile up for a server that doesn't read.
    if (!("id" in message && "method" in message) && quota.excess("begun") && child.stdin.writableNeedDrain)
      return;
    const line = Buffer.from(`${exactJson.stringify(message)}\n`);
    child.stdin.write(line, quota.hold(line.length + WRITE_BYTES));
  }

  function deliver(frame: Frame): Promise<unknown> {
    const { messages, refusal } = decode(frame);
    // Many servers print stray text here, which needs no answer.
    if (refusal && refusal.id !== null) send(refusal);
    return Promise.all(
      messages.map(async (each) => listener.message(each, frame.text.length / messages.length)),
    );
  }

  const drained = takeIn(child.stdout, readLines, quota, deliver).catch(() => {});

  // Either may come alone: a server can close its output and live on, or leave it open in a child of its own.
  void Promise.race([ended, drained]).then(async () => {
    await withinGrace(drained);
    listener.lost((await withinGrace(ended)) ?? "The server closed its output");
  });

  return {
    send,
    async close() {
      child.stdin.end();
      await withinGrace(ended);
      await endTree(child, GRACE_MS);
      await ended;
      await withinGrace(logged);
      child.stdout.destroy();
      child.stderr.destroy();
    },
  };
}

async function withinGrace<T>(work: Promise<T> | undefined): Promise<T | undefined> {
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(GRACE_MS, undefined, { signal: done.signal })]);
  } finally {
    done.abort();
  }
}
