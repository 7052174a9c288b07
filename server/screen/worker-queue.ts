// Shares the screening threads fairly between callers.
import { roundRobin } from "../concurrency/round-robin.js";
import { OctroiError } from "../errors.js";
import type { Job } from "./jobs.js";
import { createThread } from "./thread.js";

export interface WorkerLimits {
  /** The total size of the inputs that may wait. A caller's job is always taken if it has no other waiting. */
  queueBytes: number;
  jobMs: number;
}

export interface WorkerQueue {
  run(job: Job, bytes: number, callerId: string): Promise<unknown>;
  close(): Promise<void>;
}

/** A running job can't be paused, so jobs above this size have their own thread, where they delay no small one. */
const LARGE_BYTES = 1024 * 1024;

export function createWorkerQueue(limits: WorkerLimits): WorkerQueue {
  const createLane = () => ({ thread: createThread(limits.jobMs), schedule: roundRobin() });
  const [small, large] = [createLane(), createLane()];
  const unfinished = new Map<Promise<unknown>, string>();
  let queuedBytes = 0;

  return {
    async run(job, bytes, callerId) {
      if (queuedBytes + bytes > limits.queueBytes && [...unfinished.values()].includes(callerId)) {
        throw new OctroiError("overloaded", "Too many large results are waiting to be screened.");
      }
      const { thread, schedule } = bytes > LARGE_BYTES ? large : small;
      const result = schedule(callerId, () => thread.run(job));
      unfinished.set(result, callerId);
      queuedBytes += bytes;
      try {
        return await result;
      } finally {
        unfinished.delete(result);
        queuedBytes -= bytes;
      }
    },
    async close() {
      await Promise.allSettled(unfinished.keys());
      await Promise.all([small.thread.stop(), large.thread.stop()]);
    },
  };
}
