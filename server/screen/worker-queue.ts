// One worker thread that takes jobs in turn. It starts on first need, and one that fails is replaced.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";
import type { Job } from "./jobs.js";
import type { Reply } from "./worker.js";

export interface WorkerLimits {
  /** The total size of the inputs that may wait. A job that finds the queue empty is always taken. */
  queueBytes: number;
  jobMs: number;
}

export interface WorkerQueue {
  run(job: Job, bytes: number): Promise<unknown>;
  close(): Promise<void>;
}

/** Well above what a result within the limits needs, since V8 may end the whole process over a full heap. */
const HEAP_MEGABYTES = 1024;

export function createWorkerQueue(limits: WorkerLimits): WorkerQueue {
  let worker: Worker | undefined;
  let last: Promise<unknown> = Promise.resolve();
  let queuedBytes = 0;

  function start(): Worker {
    const started = new Worker(shippedPath("dist/server/screen/worker.js"), {
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
    });
    // A failure is reported to the job that it ends.
    return started.on("error", () => {});
  }

  async function stop(): Promise<void> {
    const stopping = worker;
    worker = undefined;
    await stopping?.terminate();
  }

  async function ask(job: Job): Promise<Reply> {
    const current = (worker ??= start());
    try {
      current.ref();
      current.postMessage(job);
      const [reply] = (await once(current, "message", { signal: AbortSignal.timeout(limits.jobMs) })) as [
        Reply,
      ];
      current.unref();
      return reply;
    } catch (cause) {
      await stop();
      throw new OctroiError("unavailable", "screening_failed", "The result could not be screened.", {
        cause,
      });
    }
  }

  return {
    async run(job, bytes) {
      if (queuedBytes > 0 && queuedBytes + bytes > limits.queueBytes) {
        throw new OctroiError(
          "overloaded",
          "overloaded",
          "Too many large results are waiting to be screened.",
        );
      }
      queuedBytes += bytes;
      const asked = last.then(() => ask(job)).finally(() => (queuedBytes -= bytes));
      last = asked.then(
        () => {},
        () => {},
      );
      const reply = await asked;
      if ("refusal" in reply) throw new OctroiError(...reply.refusal);
      return reply.value;
    },
    close: () => last.then(stop),
  };
}
