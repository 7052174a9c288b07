// What passes between the main thread and a worker of a pool.
import type { ErrorCode } from "../../errors.js";

export interface WorkerData<Setup> {
  setup: Setup;
  /** Memory that both threads see, with the cells below. */
  shared: Int32Array;
}

/** The id of the job that is running, or IDLE. */
export const JOB = 0;
/** The number of the running job's timed step, or IDLE. */
export const STEP = 1;
/** While this is 1, the worker skips every job but the one that it is running. */
export const RECALLED = 2;
export const CELLS = 3;
export const IDLE = 0;

/** An `OctroiError` would lose its class and its code between threads. */
export type Failure = [code: ErrorCode, message: string] | Error;

/** The worker's first message. */
export type LoadReport = { loaded: unknown } | { failure: Failure };

// Jobs and answers travel in flat lists, which are cloned several times faster than lists of objects.

/** For each job: its id, its name and its arguments. */
export type Jobs = unknown[];
export const JOB_FIELDS = 3;

/** For each job, in order: how it ended, its value or failure, and the milliseconds that it took. */
export type Answers = unknown[];
export const ANSWER_FIELDS = 3;
export const [DONE, FAILED, SKIPPED] = [0, 1, 2];
