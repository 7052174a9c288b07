// A worker's side of a pool.
import { parentPort, workerData } from "node:worker_threads";
import { OctroiError } from "../../errors.js";
import { DONE, FAILED, IDLE, JOB, JOB_FIELDS, RECALLED, SKIPPED, STEP } from "./messages.js";
import type { Answers, Failure, Jobs, LoadReport, WorkerData } from "./messages.js";

/** How long finished answers may wait for the rest of their batch. */
const HOLD_MS = 0.5;
const LAST_STEP = 2 ** 30;

/** A job may be run twice, so it must change nothing. */
type Handlers = Record<string, (...args: never[]) => unknown>;

let steps = IDLE;

/** Runs a part of a job under the pool's shorter deadline. */
export function timedStep<T>(work: () => T): T {
  const { shared } = (workerData ?? {}) as Partial<WorkerData<unknown>>;
  // Outside a pool, nothing watches the time.
  if (!shared) return work();
  Atomics.store(shared, STEP, (steps = (steps % LAST_STEP) + 1));
  try {
    return work();
  } finally {
    Atomics.store(shared, STEP, IDLE);
  }
}

/** Answers the pool's jobs with the handlers that `load` makes. The pool's `loaded` resolves to the other value. */
export async function serve<Setup>(load: (setup: Setup) => Promise<[Handlers, unknown]>): Promise<void> {
  const data = workerData as WorkerData<Setup | undefined>;
  const report = (message: LoadReport) => parentPort!.postMessage(message);
  try {
    const [handlers, loaded] = await load(data.setup!);
    data.setup = undefined;
    parentPort!.on("message", (jobs: Jobs) => answer(handlers, data.shared, jobs));
    report({ loaded });
  } catch (error) {
    report({ failure: failureOf(error) });
  }
}

function answer(handlers: Handlers, shared: Int32Array, jobs: Jobs): void {
  let answers: Answers = [];
  let started = performance.now();
  let lastPosted = started;
  for (let at = 0; at < jobs.length; at += JOB_FIELDS) {
    Atomics.store(shared, JOB, jobs[at] as number);
    try {
      if (Atomics.load(shared, RECALLED)) answers.push(SKIPPED, undefined);
      else answers.push(DONE, handlers[jobs[at + 1] as string]!(...(jobs[at + 2] as never[])));
    } catch (error) {
      answers.push(FAILED, failureOf(error));
    }
    const finished = performance.now();
    answers.push(finished - started);
    started = finished;
    if (at + JOB_FIELDS < jobs.length && finished - lastPosted < HOLD_MS) continue;
    Atomics.store(shared, JOB, IDLE);
    parentPort!.postMessage(answers);
    answers = [];
    started = lastPosted = performance.now();
  }
}

function failureOf(error: unknown): Failure {
  return error instanceof OctroiError ? [error.code, error.message] : (error as Error);
}
