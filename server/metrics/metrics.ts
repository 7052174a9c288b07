// Every metric is described in docs/reference/metrics.md.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Facets } from "../audit/row.js";
import type { Effect } from "../audit/stored.js";
import type { Reason } from "../call.js";
import { REASONS } from "../reasons.js";
import type { Redaction } from "../screen/rules.js";
import { firstDistinct } from "./bounded.js";
import { talliedCounter } from "./tally.js";

/** Read at each scrape. */
export interface Readings {
  ready(): boolean;
  running(): { revision?: string; shadow?: string };
  queued(): number;
  inHand(): number;
  pendingApprovals(): Promise<number>;
}

type ToolName = { server: string; name: string };

export interface DecisionFacts {
  facets: Facets;
  /** The manifest's entry; null when a manifest lacks it, and absent when there is no manifest. */
  listed?: ToolName | null;
  seconds?: number;
  evaluationMicros?: number;
}

export interface Metrics {
  readonly registry: Registry;
  decided(decision: { effect: Effect; reasons: Reason[] }, facts: DecisionFacts): void;
  committed(rows: number, seconds: number): void;
  recordFailed(): void;
  refused(code: string): void;
  completed(status: string): void;
  screened(redactions: readonly Redaction[], truncated: boolean): void;
  shadowed(result: keyof typeof SHADOW_RESULTS): void;
}

const SHADOW_RESULTS = {
  agreed: "agreed",
  newlyAllowed: "newly_allowed",
  newlyDenied: "newly_denied",
  changedTerms: "changed_terms",
  unknown: "unknown",
  shed: "shed",
};

const MAX_OWN_REASONS = 32;
const MAX_UNLISTED_TOOLS = 100;

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];
const EVALUATION_SECONDS = [0.00001, 0.000025, 0.00005, 0.0001, 0.00025, 0.001, 0.005, 0.025, 0.1, 0.25];

export function createMetrics(readings: Readings): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `octroi_${name}_total`, help, labelNames, registers });
  const histogram = (name: string, help: string, buckets: number[]): Histogram =>
    new Histogram({ name: `octroi_${name}_duration_seconds`, help, buckets, registers });

  const countDecision = talliedCounter({
    name: "octroi_decisions_total",
    help: "Decisions that were recorded.",
    labelNames: ["result", "reason", "server", "tool", "kind"],
    registers,
  });
  const decisionTime = histogram("decision", "From a request's arrival to its commit.", SECONDS);
  const evaluationTime = histogram("evaluation", "One evaluation of the policy.", EVALUATION_SECONDS);
  const commitTime = histogram("commit", "One commit to the record.", SECONDS);
  const rowsRecorded = counter("recorded_rows", "Rows committed to the record.");
  const recordFailures = counter("record_failures", "Commits that failed, or whose fate is unknown.");
  const refusals = counter("request_errors", "Requests answered with an error.", "code");
  const countOutcome = talliedCounter({
    name: "octroi_outcomes_total",
    help: "Outcomes that were recorded.",
    labelNames: ["status"],
    registers,
  });
  const redactions = counter("redactions", "Secrets and fields that were masked.", "kind");
  const canaries = counter("canary_hits", "Canary values seen in results and arguments.");
  const truncations = counter("truncated_results", "Results that were cut to their cap.");
  const shadows = counter("shadow_evaluations", "Decisions offered to the shadow bundle.", "result");
  for (const result of Object.values(SHADOW_RESULTS)) shadows.inc({ result }, 0);
  addReadings(registry, readings);
  collectDefaultMetrics({ register: registry, prefix: "octroi_" });

  const admitsReason = firstDistinct(MAX_OWN_REASONS, Object.keys(REASONS));
  const admitsTool = firstDistinct(MAX_UNLISTED_TOOLS);

  function toolLabels({ facets, listed }: DecisionFacts): ToolName {
    const { server = "", tool = "" } = facets;
    if (listed) return listed;
    return listed === undefined && admitsTool(`${server}\n${tool}`)
      ? { server, name: tool }
      : { server: "other", name: "other" };
  }

  return {
    registry,
    decided({ effect, reasons }, facts) {
      const { server, name } = toolLabels(facts);
      const { code } = reasons[0]!;
      const reason = admitsReason(code) ? code : "other";
      countDecision([
        effect === "approval" ? "deny" : effect,
        reason,
        server,
        name,
        facts.facets.kind ?? "unknown",
      ]);
      if (facts.seconds !== undefined) decisionTime.observe(facts.seconds);
      if (facts.evaluationMicros !== undefined) evaluationTime.observe(facts.evaluationMicros / 1e6);
    },
    committed(rows, seconds) {
      rowsRecorded.inc(rows);
      commitTime.observe(seconds);
    },
    recordFailed: () => recordFailures.inc(),
    refused: (code) => refusals.inc({ code }),
    completed: (status) => countOutcome([status]),
    screened(found, truncated) {
      for (const { kind, count } of found) {
        redactions.inc({ kind }, count);
        if (kind === "canary") canaries.inc(count);
      }
      if (truncated) truncations.inc();
    },
    shadowed: (result) => shadows.inc({ result: SHADOW_RESULTS[result] }),
  };
}

function addReadings(registry: Registry, readings: Readings): void {
  const registers = [registry];
  function gauge(name: string, help: string, read: () => number | Promise<number>): void {
    async function collect(this: Gauge): Promise<void> {
      this.set(await read());
    }
    new Gauge({ name: `octroi_${name}`, help, registers, collect });
  }
  function revisionGauge(name: string, help: string, slot: "revision" | "shadow"): void {
    function collect(this: Gauge): void {
      const revision = readings.running()[slot];
      this.reset();
      if (revision !== undefined) this.set({ revision }, 1);
    }
    new Gauge({ name: `octroi_${name}`, help, labelNames: ["revision"], registers, collect });
  }
  gauge("ready", "1 when the database answers and a bundle is active.", () => Number(readings.ready()));
  revisionGauge("active_revision", "1, labelled with the revision that decides here.", "revision");
  revisionGauge("shadow_revision", "1, labelled with the shadow revision.", "shadow");
  gauge("queue_depth", "Rows that wait for the next group commit.", () => readings.queued());
  gauge("decisions_in_flight", "Decisions accepted and not yet answered.", () => readings.inHand());
  gauge("approvals_pending", "Calls that wait for a person.", () => readings.pendingApprovals());
}
