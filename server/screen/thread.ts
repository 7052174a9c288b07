// A worker thread that runs one job at a time. It starts on first need, and one that fails is replaced.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";
import type { Job } from "./jobs.js";
import type { Reply } from "./worker.js";

export interface Thread {
  run(job: Job): Promise<unknown>;
  stop(): Promise<void>;
}

/** Well above what a result within the limits needs, since V8 may end the whole process over a full heap. */
const HEAP_MEGABYTES = 1024;

function startWorker(): Worker {
  const worker = new Worker(shippedPath("dist/server/screen/worker.js"), {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
  });
  // A failure is reported to the job that it ends.
  return worker.on("error", () => {});
}

export function createThread(jobMs: number): Thread {
  let worker: Worker | undefined;

  async function stop(): Promise<void> {
    const stopping = worker;
    worker = undefined;
    await stopping?.terminate();
  }

  async function ask(job: Job): Promise<Reply> {
    const current = (worker ??= startWorker());
    try {
      current.ref();
      current.postMessage(job);
      const [reply] = (await once(current, "message", { signal: AbortSignal.timeout(jobMs) })) as [Reply];
      current.unref();
      return reply;
    } catch (cause) {
      await stop();
      throw new OctroiError("screening_failed", "The result could not be screened.", {
        cause,
      });
    }
  }

  return {
    async run(job) {
      const reply = await ask(job);
      if ("refusal" in reply) throw new OctroiError(...reply.refusal);
      return reply.value;
    },
    stop,
  };
}
