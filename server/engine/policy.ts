export interface PolicySource {
  wasm: Uint8Array;
  /** The data document, as JSON text. */
  data: string;
}

export interface EngineLimits {
  /** The longest that one evaluation may take. */
  deadlineMs: number;
  /** The most that an evaluation may allocate, beyond the policy's data. */
  memoryMb: number;
}

export const DEFAULT_LIMITS: EngineLimits = { deadlineMs: 250, memoryMb: 64 };

/** `json` is the entrypoint's value alone, as JSON text. `micros` is the time spent evaluating. */
export type Evaluation =
  | { kind: "value"; json: string; micros: number }
  | { kind: "undefined"; micros: number }
  | { kind: "error"; message: string; micros: number };

/** Never rejects. `input` is JSON text, and `nowMs` is what `time.now_ns()` returns. Callers take turns. */
export type Evaluate<Entrypoint> = (
  entrypoint: Entrypoint,
  input: string | undefined,
  nowMs: number,
  callerId?: string,
) => Promise<Evaluation>;

/** A compiled policy with its data, loaded and ready. */
export interface Policy {
  /** Slash-separated paths, such as `mcp/authz/decision`. */
  readonly entrypoints: readonly string[];
  evaluate: Evaluate<string>;
  /** Answers what is queued, then frees the worker. A later call is still answered, by a short-lived worker. */
  close(): Promise<void>;
}
