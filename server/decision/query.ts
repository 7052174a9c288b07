// A rule evaluated on an input that its caller wrote in full, as OPA's API asks. Recorded like any decision.
import { type Facets, payloadText, type Row } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import type { Block } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import { OctroiError } from "../errors.js";
import { isoTime } from "../time/clock.js";
import { stopBeforePolicy } from "./hearing.js";
import type { Answered, Origin, Pipeline } from "./pipeline.js";
import { childOf, verdictOfResult, withoutData } from "./query-result.js";
import { callerStamp, traceOf } from "./record.js";
import { denial, NO_POLICY, type Verdict } from "./verdict.js";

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

export interface Finding {
  verdict: Verdict;
  /** Whether the policy gave the answer, even an undefined one. Otherwise the verdict says what stopped it. */
  answered?: boolean;
  /** JSON text; absent when the path is undefined. */
  result?: string;
  micros?: number;
  block?: Block;
}

export interface QueryAnswer extends Finding {
  decisionId: string;
}

export interface QueryBody extends DecisionBody {
  path: string;
}

/** Resolves only once the answer is committed. */
export async function query(pipeline: Pipeline, origin: Origin, asked: Query): Promise<QueryAnswer> {
  const revision = pipeline.revisions.active?.hold();
  try {
    refuseOwnInput(pipeline, origin, revision);
    const startedAt = performance.now();
    const now = pipeline.clock();
    const finding = await find(pipeline, origin, revision, asked, now);
    const answer = { ...finding, decisionId: pipeline.recorder.nextId() };
    const micros = Math.round((performance.now() - startedAt) * 1000);
    await pipeline.recorder.append(rowOf(origin, asked, answer, { now, micros, revision: revision?.name }));
    pipeline.metrics.decided(answer.verdict, {
      facets: asked.facets ?? {},
      seconds: (performance.now() - startedAt) / 1000,
      evaluationMicros: answer.micros,
    });
    if (reachedPolicy(answer)) pipeline.shadowing.offer(() => forShadow(asked, answer, revision!, now));
    return answer;
  } finally {
    revision?.release();
  }
}

/** A caller that writes the whole input could claim whatever these would have checked. */
function refuseOwnInput({ identity }: Pipeline, { caller }: Origin, revision: Revision | undefined): void {
  const refuse = (code: string, cause: string): never => {
    const message = `${cause}, and OPA's API can't hold an input to that: use /v1/decide or AuthZEN`;
    throw new OctroiError("forbidden", code, message);
  };
  if (caller.tenant ?? caller.server ?? caller.subject)
    refuse("bound_token", "this token is bound to a tenant, a server or a subject");
  if (identity.requireToken) refuse("subject_token_required", "this service requires a subjectToken");
  if (revision?.manifest) refuse("manifest_active", "the active bundle has a manifest");
}

async function find(
  pipeline: Pipeline,
  { caller }: Origin,
  revision: Revision | undefined,
  asked: Query,
  now: number,
): Promise<Finding> {
  if (asked.fault !== undefined) return { verdict: denial("invalid_request", asked.fault) };
  const stop = stopBeforePolicy(pipeline, asked.facets ?? {}, now);
  if (stop || !revision) return stop ?? { verdict: NO_POLICY };
  return evaluateQuery(revision, asked, now, caller.id);
}

function reachedPolicy({ micros, verdict }: Finding): boolean {
  return micros !== undefined || verdict.reasons[0]!.code === "no_entrypoint";
}

function forShadow(
  asked: Query,
  { decisionId, verdict }: QueryAnswer,
  active: Revision,
  now: number,
): Answered {
  return {
    decisionId,
    facets: asked.facets ?? {},
    revision: active.name,
    verdict,
    length: asked.input?.length ?? 0,
    judgeBy: (other) => secondOpinion(other, asked, now),
  };
}

/** Activating a bundle with a manifest would end these queries, so it counts as denying them. */
async function secondOpinion(other: Revision, asked: Query, now: number): Promise<Verdict> {
  if (other.manifest) return denial("manifest_active", "a bundle with a manifest refuses OPA's API");
  return (await evaluateQuery(other, asked, now)).verdict;
}

/** What `candidate` makes of a recorded query, on the clock that it had. `payload` is the row's, as text. */
export function replayQuery(
  candidate: Revision,
  { path, time }: QueryBody,
  payload: string,
): Promise<Verdict> {
  return secondOpinion(candidate, { path, input: childOf(payload, "input") }, Date.parse(time));
}

/** It needs no state: the same revision, path, input and clock always give the same finding. */
async function evaluateQuery(
  revision: Revision,
  { path, input }: Query,
  now: number,
  callerId?: string,
): Promise<Finding> {
  const keys = path.split("/").map(decodeURIComponent);
  // They are sorted, so the last that fits is the narrowest.
  const entrypoint = revision.policy.entrypoints.findLast((name) =>
    name.split("/").every((key, index) => key === keys[index]),
  );
  if (entrypoint === undefined)
    return { verdict: denial("no_entrypoint", "the active bundle has no entrypoint at or above this path") };

  const evaluation = await revision.policy.evaluate(entrypoint, input, now, callerId);
  const { micros } = evaluation;
  if (evaluation.kind === "error")
    return { verdict: denial("policy_error", `the policy failed: ${evaluation.message}`), micros };
  const value =
    evaluation.kind === "value" ? withoutData(evaluation.json, revision.dataAt?.get(entrypoint)) : undefined;
  const result = keys.slice(entrypoint.split("/").length).reduce(childOf, value);
  return { verdict: verdictOfResult(path, result), answered: true, result, micros };
}

function rowOf(
  origin: Origin,
  { path, input, facets = {} }: Query,
  answer: QueryAnswer,
  { now, micros, revision }: { now: number; micros: number; revision?: string },
): Row {
  const { decisionId, verdict, result, block, micros: evaluationMicros } = answer;
  const { code } = verdict.reasons[0]!;
  const body: QueryBody = {
    time: isoTime(now),
    api: origin.api,
    path,
    caller: callerStamp(origin),
    traceparent: traceOf(origin.traceparent),
    codes: [code],
    micros,
    evaluationMicros,
    policySaid: reachedPolicy(answer) ? undefined : "nothing",
    block: block?.id,
  };
  return {
    id: decisionId,
    type: "decision",
    facets,
    allow: verdict.allow,
    reason: code,
    revision,
    body: JSON.stringify(body),
    payload: payloadText({ input, result, reasons: JSON.stringify(verdict.reasons) }),
  };
}
