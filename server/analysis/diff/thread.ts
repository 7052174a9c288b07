// Runs a diff beside a service's main thread, which has decisions to make.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf, OctroiError } from "../../errors.js";
import { shippedPath } from "../../paths.js";
import type { Bundle, Diff } from "./diff.js";

export interface RevisionDiff extends Diff {
  /** The revision that it was compared with. */
  from: string;
}

const MOST_SECONDS = 60;
const MOST_HEAP_MB = 512;

/** It stops when `signal` aborts. */
export async function diffInThread(
  bundles: [Bundle, Bundle],
  now: number,
  signal: AbortSignal,
): Promise<Diff> {
  const worker = new Worker(shippedPath("dist/server/worker/diff.js"), {
    workerData: [...bundles, now],
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
  });
  const late = AbortSignal.timeout(MOST_SECONDS * 1000);
  try {
    return (await once(worker, "message", { signal: AbortSignal.any([signal, late]) }))[0] as Diff;
  } catch (error) {
    const cause = late.aborted ? `it takes over ${MOST_SECONDS} s` : messageOf(error);
    throw new OctroiError(
      "not_compared",
      `the service can't compare these bundles (${cause}): use \`octroi policy diff\``,
    );
  } finally {
    await worker.terminate();
  }
}
