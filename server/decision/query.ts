// A rule evaluated on an input that its caller wrote in full, as OPA's API asks. Recorded like any decision.
import { columnText, type Facets, payloadText, type Row } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import { KINDS } from "../call.js";
import type { Block } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import { OctroiError } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import { isJsonObject, type Json } from "../json/value.js";
import { elements, member, members } from "../screen/json-text.js";
import { isoTime } from "../time/clock.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { callerStamp, traceOf } from "./record.js";
import { denial, type Verdict, verdictOfAllow } from "./verdict.js";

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

/** Rules for which `true` means no. */
const PROHIBITION = /(?:^|\/)(?:deny|denied|denies|violations?)$/;

export function isProhibition(path: string): boolean {
  return PROHIBITION.test(path);
}

/** Resolves only once the answer is committed. */
export async function query(pipeline: Pipeline, origin: Origin, asked: Query): Promise<QueryAnswer> {
  const revision = pipeline.revisions.active?.hold();
  try {
    refuseOwnInput(pipeline, origin, revision);
    const startedAt = performance.now();
    const now = pipeline.clock();
    const finding = await find(pipeline, revision, asked, now);
    const answer = { ...finding, decisionId: pipeline.recorder.nextId() };
    const micros = Math.round((performance.now() - startedAt) * 1000);
    await pipeline.recorder.append(rowOf(origin, asked, answer, { now, micros, revision: revision?.name }));
    pipeline.metrics.decided(answer.verdict, {
      facets: asked.facets ?? {},
      seconds: (performance.now() - startedAt) / 1000,
      evaluationMicros: answer.micros,
    });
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
  { blocks, replica }: Pipeline,
  revision: Revision | undefined,
  asked: Query,
  now: number,
): Promise<Finding> {
  if (asked.fault !== undefined) return { verdict: denial("invalid_request", asked.fault) };
  const block = blocks.find(asked.facets ?? {}, now);
  if (block) return { verdict: denial("blocked", `this ${block.field} is blocked`), block };
  if (!replica.isCurrent())
    return { verdict: denial("unavailable", "this replica can't confirm the active policy") };
  if (!revision) return { verdict: denial("no_policy", "no bundle is active") };
  return evaluateQuery(revision, asked, now);
}

/** What `candidate` makes of a recorded query, on the clock that it had. `payload` is the row's, as text. */
export async function replayQuery(
  candidate: Revision,
  { path, time }: QueryBody,
  payload: string,
): Promise<Verdict> {
  const asked = { path, input: childOf(payload, "input") };
  return (await evaluateQuery(candidate, asked, Date.parse(time))).verdict;
}

/** It needs no state: the same revision, path, input and clock always give the same finding. */
async function evaluateQuery(revision: Revision, { path, input }: Query, now: number): Promise<Finding> {
  const keys = path.split("/").map(decodeURIComponent);
  // They are sorted, so the last that fits is the narrowest.
  const entrypoint = revision.policy.entrypoints.findLast((name) =>
    name.split("/").every((key, index) => key === keys[index]),
  );
  if (entrypoint === undefined)
    return { verdict: denial("no_entrypoint", "the active bundle has no entrypoint at or above this path") };

  const evaluation = await revision.policy.evaluate(entrypoint, input, now);
  const { micros } = evaluation;
  if (evaluation.kind === "error")
    return { verdict: denial("policy_error", `the policy failed: ${evaluation.message}`), micros };
  const value =
    evaluation.kind === "value" ? withoutData(evaluation.json, revision.dataAt?.get(entrypoint)) : undefined;
  const result = keys.slice(entrypoint.split("/").length).reduce(childOf, value);
  return { verdict: verdictOf(path, result), answered: true, result, micros };
}

/** A package's value is its rules merged with the data at the same path. This leaves the rules. */
function withoutData(json: string, data: Json | undefined): string | undefined {
  if (data === undefined) return json;
  if (!isJsonObject(data) || !json.startsWith("{")) return undefined;
  const kept = [...members(json)].flatMap(([key, value]) => {
    const rest = withoutData(value, valueAt(data, [key]));
    return rest === undefined ? [] : [member(key, rest)];
  });
  return kept.length > 0 ? `{${kept.join()}}` : undefined;
}

function childOf(json: string | undefined, key: string): string | undefined {
  if (json?.startsWith("{")) return new Map(members(json)).get(key);
  return json?.startsWith("[") && /^\d+$/.test(key) ? [...elements(json)][Number(key)] : undefined;
}

/** The record's reading of a result: a boolean, or the `allow` of a decision or a package. */
function verdictOf(path: string, result: string | undefined): Verdict {
  const said = childOf(childOf(result, "decision"), "allow") ?? childOf(result, "allow") ?? result ?? "false";
  return isProhibition(path) || (said !== "true" && said !== "false")
    ? denial("answered", "the rule's value is not a permission")
    : verdictOfAllow(said === "true");
}

/** Where an input in the native shape, or in the short one, keeps each fact. */
export function facetsOfInput(input: Json): Facets {
  const first = (...paths: string[][]): string | undefined =>
    columnText(
      paths
        .map((path) => valueAt(input, path))
        .find((value) => typeof value === "string" || typeof value === "number")
        ?.toString(),
    );
  const kind = valueAt(input, ["action", "kind"]);
  return {
    tenant: first(["subject", "tenant"], ["user", "tenant"], ["tenant"]),
    server: first(["environment", "server"], ["server"]),
    subject: first(["subject", "id"], ["user", "id"], ["subject"], ["user"]),
    agent: first(["subject", "agent"], ["agent"]),
    session: first(["environment", "session"], ["session"]),
    tool: first(["tool"], ["action", "name"], ["action"]),
    kind: KINDS.find((known) => known === kind),
  };
}

function rowOf(
  origin: Origin,
  { path, input, facets = {} }: Query,
  { decisionId, verdict, result, block, micros: evaluationMicros }: QueryAnswer,
  { now, micros, revision }: { now: number; micros: number; revision?: string },
): Row {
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
    policySaid: evaluationMicros === undefined && code !== "no_entrypoint" ? "nothing" : undefined,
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
