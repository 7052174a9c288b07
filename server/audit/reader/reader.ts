// Reads stored payloads in a worker of their own, so that no decision waits for a search or for the index.
import { createPool } from "../../concurrency/pool/pool.js";
import type { READER_JOBS } from "./jobs.js";

type Jobs = typeof READER_JOBS;

/** A running job can't be paused, so each reads at most this many payloads, and then another kind has its turn. */
export const PAYLOADS_AT_ONCE = 64;

const pool = createPool<Jobs>({
  script: "dist/server/worker/reader.js",
  size: 1,
  jobMs: 60_000,
  waitMs: Infinity,
  idleMs: 60_000,
  memoryMb: 1024,
});

export function readPayloads<Name extends keyof Jobs>(
  name: Name,
  ...args: Parameters<Jobs[Name]>
): Promise<ReturnType<Jobs[Name]>> {
  return pool.run(name, args, 0, name);
}

/** Answers what was asked, and then ends the worker. */
export function closeReader(): Promise<void> {
  return pool.close();
}
