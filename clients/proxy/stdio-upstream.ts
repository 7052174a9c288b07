import { setTimeout as sleep } from "node:timers/promises";
import { exactJson } from "./exact-json.js";
import { decode, readLines } from "./frames.js";
import { endTree, inheritedEnvironment, spawnTree } from "./process-tree.js";
import type { CommandTarget, Upstream, UpstreamListener } from "./upstream.js";

const GRACE_MS = 1000;

export function spawnUpstream(
  { command, passEnv, env = inheritedEnvironment(passEnv), cwd, readLog }: CommandTarget,
  listener: Pick<UpstreamListener, "message" | "lost">,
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
  const logged = readLog?.(child.stderr).catch(() => {});
  if (!readLog) child.stderr.pipe(process.stderr);
  const send = (message: object) => void child.stdin.write(`${exactJson.stringify(message)}\n`);
  const drained = relayOutput(child.stdout, listener, send).catch(() => {});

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

async function relayOutput(
  stdout: AsyncIterable<Buffer>,
  listener: Pick<UpstreamListener, "message">,
  send: Upstream["send"],
): Promise<void> {
  for await (const frame of readLines(stdout)) {
    const { messages, refusal } = decode(frame);
    for (const message of messages) listener.message(message);
    // Many servers print stray text here, which needs no answer.
    if (refusal && refusal.id !== null) send(refusal);
  }
}

async function withinGrace<T>(work: Promise<T> | undefined): Promise<T | undefined> {
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(GRACE_MS, undefined, { signal: done.signal })]);
  } finally {
    done.abort();
  }
}
