import type { Pool, PoolOptions } from "../concurrency/pool/pool.js";

export interface PolicySource {
  wasm: Uint8Array;
  /** The data document, as JSON text. */
  data: string;
}

/** What a worker needs to load a policy. */
export interface PolicySetup {
  module: WebAssembly.Module;
  data: string;
  memoryMb: number;
}

export interface EngineLimits extends Pick<PoolOptions, "onLost"> {
  /** The longest that one evaluation may take. */
  deadlineMs: number;
  /** The longest that all the work on one call may take. By default 3 s, or four evaluations' worth if that is more. */
  callMs?: number;
  /** The most that an evaluation may allocate, beyond the policy's data. */
  memoryMb: number;
}

export const DEFAULT_LIMITS: EngineLimits = { deadlineMs: 250, memoryMb: 64 };

/** `json` is the entrypoint's value alone, as JSON text. `micros` is the time spent evaluating. */
export type Evaluation =
  | { kind: "value"; json: string; micros: number }
  | { kind: "undefined"; micros: number }
  | { kind: "error"; message: string; micros: number };

export function failedEvaluation(why: string, spentMs = 0): Evaluation {
  return { kind: "error", message: `the evaluation failed: ${why}`, micros: Math.round(spentMs * 1000) };
}

/** `input` is JSON text, and `nowMs` is what `time.now_ns()` returns. */
export type Evaluate = (entrypoint: string, input: string | undefined, nowMs: number) => Evaluation;

export interface EngineJobs {
  evaluate: Evaluate;
}

/** A compiled policy with its data, loaded and ready. */
export interface Policy {
  /** Slash-separated paths, such as `mcp/authz/decision`. */
  readonly entrypoints: readonly string[];
  readonly workers: Pool<EngineJobs>;
  /** What each of its workers loads. */
  readonly setup: PolicySetup;
  /** Rejects only if the caller has too much waiting. */
  evaluate(...args: [...Parameters<Evaluate>, callerId?: string]): Promise<Evaluation>;
  /** Answers what is queued, then frees the workers. A later call is still answered, by a short-lived worker. */
  close(): Promise<void>;
}
