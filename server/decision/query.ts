// A rule evaluated on an input that its caller wrote in full, as OPA's API asks. Recorded like any decision.
import type { Facets } from "../audit/row.js";
import type { Reason } from "../call.js";
import type { Revision } from "../control/revision.js";
import { type ErrorCode, OctroiError } from "../errors.js";
import { elements } from "../json/text.js";
import { sawCanary } from "../screen/rules.js";
import { findStop } from "./check.js";
import { type DecisionService, type Origin, withRevision } from "./pipeline.js";
import { childOf, resultOfValue, withoutData } from "./query-result.js";
import { maskValue, payloadFor, publish, recordAnswer } from "./record.js";
import { denial, NO_POLICY, type PolicyResult } from "./result.js";
import { traceDecision } from "./spans.js";
import type { Arrival, Verdict } from "./steps.js";

export interface Query {
  /** Beneath `data`, as in a URL: `mcp/authz/allow`. */
  path: string;
  /** Compact JSON text, so that no number is rounded. */
  input?: string;
  /** What the input says about who and what, for blocks and for search. */
  facets?: Facets;
  /** Why its input was refused. */
  fault?: string;
}

export interface QueryAnswer {
  decisionId: string;
  reasons: Reason[];
  /** Whether the policy gave the answer, even an undefined one. Otherwise the reason says what stopped it. */
  answered?: boolean;
  /** JSON text; absent when the path is undefined. */
  value?: string;
}

export type QueryResult = PolicyResult & Pick<QueryAnswer, "answered" | "value">;

/** Resolves only once the answer is committed. */
export function query(service: DecisionService, origin: Origin, asked: Query): Promise<QueryAnswer> {
  return withRevision(service, async (revision) => {
    refuseOwnInput(service, origin, revision);
    const { path, input, facets = {} } = asked;
    const arrival = { origin, now: service.clock(), startedAt: performance.now(), revision, facets };
    const verdict = await checkQuery(service, arrival, asked);
    const { answered, value } = verdict.policy ?? {};
    const masked = await maskValue(
      service.screener,
      arrival,
      `[${JSON.stringify(facets)},${input ?? null},${value ?? null}]`,
    );
    const [keptFacets, keptInput, keptValue] = masked ? elements(masked.json) : [];
    const kept = keptFacets ? { ...arrival, facets: JSON.parse(keptFacets) as Facets } : arrival;
    const concealed = masked && input !== undefined && keptInput !== input;
    // A rule can give back a secret of its input in a form that is not known for one.
    const result = concealed && value?.includes('"') ? undefined : value && (keptValue ?? value);
    const canary = sawCanary(masked?.redactions ?? []) || undefined;
    const payload = payloadFor(verdict, concealed, { input: concealed ? keptInput : input, result });
    const decisionId = service.recorder.nextId();
    await recordAnswer(
      service,
      kept,
      verdict,
      decisionId,
      { path, concealed: concealed || undefined, canary },
      payload,
    );
    publish(service, kept, verdict, decisionId, { path, input, now: arrival.now });
    traceDecision(service, kept, verdict, decisionId);
    return { decisionId, reasons: verdict.reasons, answered, value };
  });
}

/** A caller that writes the whole input could claim whatever these would have checked. */
function refuseOwnInput(
  { identity }: DecisionService,
  { caller }: Origin,
  revision: Revision | undefined,
): void {
  const refuse = (code: ErrorCode, cause: string): never => {
    const message = `${cause}, and OPA's API can't hold an input to that: use /v1/decide or AuthZEN`;
    throw new OctroiError(code, message);
  };
  if (caller.tenant ?? caller.server ?? caller.subject)
    refuse("bound_token", "the caller is bound to a tenant, a server or a subject");
  if (identity.requireToken) refuse("subject_token_required", "this service requires a subjectToken");
  if (revision?.manifest) refuse("manifest_active", "the active bundle has a manifest");
}

async function checkQuery(
  service: DecisionService,
  { origin, now, revision, facets }: Arrival,
  asked: Query,
): Promise<Verdict & { policy?: QueryResult }> {
  if (asked.fault !== undefined) return denial("invalid_request", asked.fault);
  const stop = findStop(service, facets, now);
  if (stop || !revision) return stop ?? NO_POLICY;
  const policy = await evaluateQuery(revision, asked, now, origin.caller.id);
  return { effect: policy.effect, reasons: policy.reasons, policy };
}

/** Activating a bundle with a manifest would end these queries, so it counts as denying them. */
export async function simulateQuery(other: Revision, asked: Query, now: number): Promise<QueryResult> {
  if (other.manifest) return denial("manifest_active", "a bundle with a manifest refuses OPA's API");
  return evaluateQuery(other, asked, now);
}

/** It needs no state: the same revision, path, input and clock always give the same result. */
async function evaluateQuery(
  revision: Revision,
  { path, input }: Query,
  now: number,
  callerId?: string,
): Promise<QueryResult> {
  const keys = path.split("/").map(decodeURIComponent);
  // They are sorted, so the last that fits is the narrowest.
  const entrypoint = revision.policy.entrypoints.findLast((name) =>
    name.split("/").every((key, index) => key === keys[index]),
  );
  if (entrypoint === undefined)
    return denial("no_entrypoint", "the active bundle has no entrypoint at or above this path");

  const evaluation = await revision.policy.evaluate(entrypoint, input, now, callerId);
  const { micros } = evaluation;
  if (evaluation.kind === "error")
    return { ...denial("policy_error", `the policy failed: ${evaluation.message}`), micros };
  const rules =
    evaluation.kind === "value" ? withoutData(evaluation.json, revision.dataAt?.get(entrypoint)) : undefined;
  const value = keys.slice(entrypoint.split("/").length).reduce(childOf, rules);
  return { ...resultOfValue(path, value), answered: true, value, micros };
}
