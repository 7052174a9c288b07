// What passes between the main thread and a policy's worker.
import type { ErrorCode } from "../errors.js";

export interface CompiledPolicy {
  module: WebAssembly.Module;
  data: string;
}

export interface WorkerSetup extends CompiledPolicy {
  memoryMb: number;
  /** Shared memory. Its one element is the id of the call that is being evaluated, or IDLE. */
  running: Int32Array;
}

export const IDLE = 0;

/**
 * The time slice. After this much evaluation the worker drops its remaining calls and waits for an empty list, so
 * that the queue can reorder them fairly. Both sides sum the same durations, so they agree on when.
 */
export const SLICE_MICROS = 25_000;

/** The worker's first message. */
export type LoadReport =
  | { entrypoints: Record<string, number> }
  | { refusal: { code: ErrorCode; message: string } };

// Calls and answers travel in flat lists, which are cloned several times faster than lists of objects.

/** For each call: its id, the entrypoint's number, the input and the clock. */
export type Calls = (number | string | undefined)[];
export const CALL_FIELDS = 4;

/** For each call, in order: the value's JSON, undefined or a failure; then the microseconds taken. */
export type Answers = (number | Outcome)[];
export type Outcome = string | undefined | { failure: string };
export const ANSWER_FIELDS = 2;
