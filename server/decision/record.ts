// Puts the answer to any request on the record, and counts it.
import { randomUUID } from "node:crypto";
import { type PayloadParts, writePayload } from "../audit/compact.js";
import type { Row } from "../audit/row.js";
import type { CallerStamp, DecisionBody } from "../audit/stored.js";
import type { RecordedTransaction } from "../audit/writers/transactions.js";
import { withMasks } from "../screen/arguments.js";
import { type MaskedArguments, NO_RULES } from "../screen/rules.js";
import type { Screener } from "../screen/screener.js";
import { isoTime } from "../time/clock.js";
import type { DecisionService, Origin, Recording } from "./pipeline.js";
import type { Answer } from "./result.js";
import { keptReasons } from "./secrets.js";
import type { Asked } from "./shadowing.js";
import type { Arrival, KeptCall, Verdict } from "./steps.js";

type Payload = Pick<Row, "payload" | "payloadDigest" | "terms">;

const TRACEPARENT = /^[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

export function callerStamp({ caller }: Origin): CallerStamp {
  return { id: caller.id, name: caller.name };
}

/** A request's name may be a URI that holds a secret. */
export function asKept(asked: Arrival, { tool }: KeptCall): Arrival {
  return tool === undefined ? asked : { ...asked, facets: { ...asked.facets, tool } };
}

/** The payload of a request that is no call. */
export function payloadFor({ reasons }: Answer, concealed?: boolean, parts?: PayloadParts): Payload {
  return writePayload({ reasons: JSON.stringify(keptReasons(reasons, concealed)), ...parts }, randomUUID());
}

/** Masks JSON that has no targets. Resolves to undefined if it holds no secret. */
export async function maskValue(
  screener: Screener,
  { origin, revision }: Pick<Arrival, "origin" | "revision">,
  json: string,
): Promise<MaskedArguments | undefined> {
  const rules = { level: "secrets", ...(revision?.secrets ?? NO_RULES) } as const;
  const found = await screener.maskArguments(json, rules, origin.caller.id, revision?.policy.workers);
  return found && { ...found, json: withMasks(found.json, found) };
}

/** Adds the row to `tx`. Without one, it joins a group commit, and the result resolves once that is done. */
export function recordAnswer(
  { recorder }: Recording,
  { origin, now, startedAt, revision, facets }: Arrival,
  { effect, reasons, policy, block, approval, retryAt, claimed }: Verdict,
  id: string,
  details: Partial<DecisionBody>,
  { payload, payloadDigest, terms }: Payload,
  tx?: RecordedTransaction,
): Promise<void> | void {
  const allow = effect === "allow";
  const policySaid = policy?.effect ?? "nothing";
  const traceparent = details.traceparent ?? origin.traceparent;
  const body: DecisionBody = {
    time: isoTime(now),
    arrivalMicros: facets.session === undefined ? undefined : Math.round(startedAt * 1000),
    api: origin.api,
    caller: callerStamp(origin),
    codes: reasons.map(({ code }) => code),
    micros: Math.round((performance.now() - startedAt) * 1000),
    evaluationMicros: policy?.micros && Math.round(policy.micros),
    policySaid: policySaid === (effect === "approval" ? "deny" : effect) ? undefined : policySaid,
    block,
    approval,
    retryAt,
    claimed,
  };
  // A malformed trace context is dropped, as its specification asks.
  const trace = { traceparent: traceparent && TRACEPARENT.test(traceparent) ? traceparent : undefined };
  const row: Row = {
    id,
    type: "decision",
    facets,
    allow,
    reason: reasons[0].code,
    revision: revision?.name,
    body: JSON.stringify(Object.assign(body, details, trace)),
    payload,
    payloadDigest,
    terms,
  };
  return tx ? tx.record(row) : recorder.append(row);
}

/** Hands a committed decision to the metrics and, if it reached the policy, to the shadow bundle. */
export function publish(
  { metrics, shadowing }: DecisionService,
  { facets, revision, entry, startedAt }: Arrival,
  { effect, reasons, policy }: Verdict,
  decisionId: string,
  asked?: Asked,
): void {
  const listed = revision?.manifest && (entry ?? null);
  const seconds = (performance.now() - startedAt) / 1000;
  const facts = { facets, listed, seconds, evaluationMicros: policy?.micros };
  metrics.decided({ effect, reasons }, facts);
  if (revision && policy && asked) shadowing.offer({ decisionId, facets, revision, result: policy, asked });
}
