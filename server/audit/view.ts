// A decision as auditors see it.
import type { Call } from "../call.js";
import { withoutMembers } from "../json/pointer.js";
import { RawJson } from "../json/raw.js";
import type { JsonObject } from "../json/value.js";
import { members } from "../json/text.js";
import type { PolicyInput } from "../policy-input.js";
import { isoTime } from "../time/clock.js";
import { parsePayload } from "./compact.js";
import type { History } from "./history.js";
import { timeOfId } from "./id.js";
import type { Facets } from "./row.js";
import {
  type CallerStamp,
  type DecisionBody,
  type DecisionPayload,
  effectOfRow,
  type OutcomeBody,
  proposedCall,
  storedFacets,
  type StoredRow,
} from "./stored.js";

export function payloadOf(decision: StoredRow): DecisionPayload | undefined {
  return decision.payload === null ? undefined : parsePayload(decision.payload);
}

/** The screened result, as JSON text. An outcome's payload holds only the salt and then this. */
export function resultOf({ payload }: StoredRow): RawJson | undefined {
  return payload === null
    ? undefined
    : new RawJson(payload.slice(payload.indexOf(',"result":') + ',"result":'.length, -1));
}

/** The call that an allow covers: normalized, unless it was observed without the policy being told. */
export function decidedCall(row: StoredRow, payload: DecisionPayload): Call | undefined {
  const call = proposedCall(payload);
  if (!call || !payload.input || (row.reason === "observed" && !payload.input.environment.observing))
    return call;
  const { name, arguments: judged } = payload.input.action;
  const normalized = judged && withoutMembers(judged, payload.withheld ?? []);
  return { ...call, action: { ...call.action, name, arguments: normalized } };
}

export interface FollowUp {
  time: string;
  caller: CallerStamp;
}

export interface ApprovalAnswer {
  status: "approved" | "refused";
  by: string;
  time: string;
  note?: string;
  /** For a lasting approval: when it was to end. */
  until?: string;
}

export interface DecisionView
  extends
    Facets,
    Omit<DecisionBody, "codes" | "ticketDigest" | "claimed">,
    Omit<DecisionPayload, "input" | "withheld" | "salt"> {
  decisionId: string;
  allow: boolean;
  /** The person at the keyboard was asked. An outcome shows that they agreed. */
  confirm?: true;
  revision?: string;
  /** As the tool gets them. */
  arguments?: JsonObject;
  /** `status` is the approval's state when the call was decided. `answer` is the approver's, whenever given. */
  approval?: DecisionBody["approval"] & { answer?: ApprovalAnswer };
  input?: PolicyInput | RawJson;
  /** The answer to a query through OPA's API. */
  result?: RawJson;
  payloadRemoved?: true;
  canary?: true;
  screenings?: FollowUp[];
  redemption?: FollowUp;
  release?: FollowUp;
  outcome?: FollowUp & Omit<OutcomeBody, "attempt"> & { status: string; result?: RawJson };
}

export function decisionView(history: History): DecisionView {
  const { decision, body, redemption, release, screenings, answer } = history;
  const payload = payloadOf(decision);
  const { codes, ticketDigest, claimed, approval, ...shown } = body;
  const outcome = history.outcome && outcomeView(history.outcome);
  return {
    decisionId: decision.id,
    allow: decision.allow!,
    confirm: effectOfRow(decision) === "confirm" || undefined,
    reasons: payload?.reasons ?? codes.map((code) => ({ code, message: "" })),
    revision: decision.revision ?? undefined,
    arguments: payload && decidedCall(decision, payload)?.action.arguments,
    ...storedFacets(decision),
    ...shown,
    approval: approval && { ...approval, answer: answer && answerView(answer) },
    request: payload?.request,
    identity: payload?.identity,
    ...(payload && body.api === "opa" ? queryView(decision.payload!) : { input: payload?.input }),
    payloadRemoved: payload ? undefined : true,
    canary: body.canary || outcome?.canary || screenings.length > 0 || undefined,
    screenings: screenings.length > 0 ? screenings.map(followUpView) : undefined,
    redemption: redemption && followUpView(redemption),
    release: release && followUpView(release),
    outcome,
  };
}

/** A query through OPA's API takes and gives any JSON, whose numbers keep their spelling. */
function queryView(payload: string): Pick<DecisionView, "input" | "result"> {
  const texts = new Map(members(payload));
  const raw = (name: string): RawJson | undefined =>
    texts.has(name) ? new RawJson(texts.get(name)!) : undefined;
  return { input: raw("input"), result: raw("result") };
}

export function followUpView(row: StoredRow): FollowUp {
  return { time: isoTime(timeOfId(row.id)), ...(JSON.parse(row.body) as { caller: CallerStamp }) };
}

function outcomeView(row: StoredRow): DecisionView["outcome"] {
  const { attempt, ...shown } = followUpView(row) as FollowUp & OutcomeBody;
  return { status: row.reason!, ...shown, result: resultOf(row) };
}

/** The row of an answer may be pruned before those of the calls that it allowed. */
export function approverOf({ approval }: Pick<DecisionView, "approval">): string | undefined {
  return approval?.answer?.by ?? approval?.decidedBy;
}

export function answerView(event: StoredRow): ApprovalAnswer {
  const { time, details } = followUpView(event) as FollowUp & {
    details: { decidedBy: string; note?: string; until?: string };
  };
  const status = event.reason === "approval.approve" ? "approved" : "refused";
  return { status, by: details.decidedBy, time, note: details.note, until: details.until };
}
