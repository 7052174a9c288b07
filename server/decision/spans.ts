// The service's spans of a call: one for its decision, and one for its completion.
import { MCP_METHODS, mcpOperation } from "../../clients/common/tracing/tracer.js";
import { type Decided, mayRun } from "../audit/stored.js";
import type { DecisionService } from "./pipeline.js";
import type { CompleteRequest, DecideRequest } from "./requests.js";
import type { Arrival, Verdict } from "./steps.js";

/** A decision that came with no trace starts one, whose id is the decision's. */
export function traceDecision(
  { tracer }: DecisionService,
  { origin, startedAt, facets, entry, revision }: Arrival,
  { effect, reasons, policy }: Verdict,
  decisionId: string,
  request?: DecideRequest,
): void {
  if (!tracer) return;
  const parent = { traceparent: request?.traceparent ?? origin.traceparent };
  const method = request?.action.method ?? "";
  // A name that is neither listed nor allowed is whatever the model wrote.
  const target = entry || mayRun(effect) ? facets.tool : undefined;
  const [name, attributes] = MCP_METHODS.includes(method) ? mcpOperation(method, target) : ["decide", {}];
  tracer.start({ kind: "SERVER", parent, startedAt, uuid: decisionId }).end(name, {
    ...attributes,
    "octroi.server": facets.server,
    "octroi.decision.id": decisionId,
    "octroi.decision.answer": effect === "approval" ? "deny" : effect,
    "octroi.decision.reason": reasons[0].code,
    "octroi.decision.grant": policy?.grant,
    "octroi.revision": revision?.name,
  });
}

/** The record holds the trace, so any replica can add to it. */
export function traceCompletion(
  { tracer }: DecisionService,
  { decision, body }: Decided,
  status: CompleteRequest["status"],
  startedAt: number,
): void {
  if (!tracer) return;
  // Starting the decision's span again gives its ids, and whether it was sampled.
  const traceparent =
    body.traceparent ?? tracer.start({ kind: "SERVER", parent: {}, uuid: decision.id }).traceparent();
  tracer
    .start({ kind: "SERVER", parent: { traceparent }, startedAt })
    .end("complete", { "octroi.decision.id": decision.id, "octroi.outcome": status });
}
