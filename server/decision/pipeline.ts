import type { Tracer } from "../../clients/common/tracing/tracer.js";
import type { Capacity } from "../access/capacity.js";
import type { IdentityRules } from "../access/identify.js";
import type { FindDecided } from "../audit/history.js";
import type { AuditKey } from "../audit/key.js";
import type { Recorder } from "../audit/recorder.js";
import type { Blocks } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import type { Replica } from "../control/replica.js";
import type { Revisions } from "../control/revisions.js";
import type { OctroiError } from "../errors.js";
import type { Metrics } from "../metrics/metrics.js";
import type { Screener } from "../screen/screener.js";
import type { Store } from "../store/database.js";
import type { Clock } from "../time/clock.js";
import type { Shadowing } from "./shadowing.js";

export type { Origin } from "./steps.js";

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

/** The parts that check a call. */
export interface Pipeline {
  clock: Clock;
  identity: IdentityRules;
  blocks: Blocks;
  replica: Replica;
  revisions: Revisions;
  screener: Screener;
  store: Store;
}

/** The parts that apply state to a checked call, and record it. */
export interface Recording {
  recorder: Recorder;
  key: AuditKey;
  limits: Limits;
  /** Where people reach the console, for links to it. */
  publicUrl?: string;
}

/** What the calls of the decision API need, whichever transport they came by. */
export interface DecisionService extends Pipeline, Recording {
  findDecided: FindDecided;
  metrics: Metrics;
  tracer?: Tracer;
  /** How much work may be in progress at once. */
  capacity: Record<"decisions" | "bytes" | "replays" | "signIns", Capacity>;
  shadowing: Shadowing;
  /** Counts and logs a failure, and returns what its caller may be told. */
  report: (error: unknown) => OctroiError;
}

/** Keeps the active revision loaded until `work` ends, even if another is activated meanwhile. */
export async function withRevision<T>(
  { revisions }: Pipeline,
  work: (revision: Revision | undefined) => Promise<T>,
): Promise<T> {
  const revision = revisions.active?.hold();
  try {
    return await work(revision);
  } finally {
    revision?.release();
  }
}
