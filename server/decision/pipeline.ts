import type { Capacity } from "../access/capacity.js";
import type { IdentityRules } from "../access/identify.js";
import type { Caller } from "../access/rights.js";
import type { AuditKey } from "../audit/key.js";
import type { Blocks } from "../control/blocks.js";
import type { Rollout } from "../control/rollout.js";
import type { OctroiError } from "../errors.js";
import type { Metrics } from "../metrics/metrics.js";
import type { Screener } from "../screen/screener.js";

export interface Limits {
  requestBytes: number;
  requestDepth: number;
  batchBytes: number;
  resultBytes: number;
  bundleBytes: number;
  /** How long a request may take to arrive. */
  receiveMs: number;
  /** How long an allow may be used. */
  allowMs: number;
  /** How long an idempotency key is remembered after its call's outcome. */
  keyMs: number;
}

/** The parts that a call passes through, whichever API it came by. */
export interface Pipeline extends Rollout {
  key: AuditKey;
  identity: IdentityRules;
  blocks: Blocks;
  screener: Screener;
  metrics: Metrics;
  limits: Limits;
  /** Decisions in hand, and the bytes of the requests in hand. */
  capacity: { decisions: Capacity; bytes: Capacity };
  /** Counts and logs a failure, and returns what its caller may be told. */
  report: (error: unknown) => OctroiError;
}

/** Who asked, and how. */
export interface Origin {
  caller: Caller;
  api: "http" | "grpc" | "authzen" | "opa";
  traceparent?: string;
}
