// A decision as the record keeps it.
import type { AuditKey } from "../audit/key.js";
import { payloadText, type Row } from "../audit/row.js";
import type { CallerStamp, DecisionBody, DecisionPayload } from "../audit/stored.js";
import type { Action } from "../call.js";
import { DEFAULT_MAX_BYTES } from "../screen/rules.js";
import { isoTime } from "../time/clock.js";
import { type Decision, maskedFields, type Settlement } from "./answer.js";
import type { Hearing } from "./hearing.js";
import type { Origin } from "./pipeline.js";
import { concealAction, concealInput, concealReasons, concealUnchecked, secretsIn } from "./secrets.js";
import { ticketDigest } from "./ticket.js";

const TRACEPARENT = /^[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

export function callerStamp({ caller }: Origin): CallerStamp {
  return { id: caller.id, name: caller.name };
}

/** A malformed trace context is dropped, as its specification asks. */
export function traceOf(traceparent: string | undefined): string | undefined {
  return traceparent !== undefined && TRACEPARENT.test(traceparent) ? traceparent : undefined;
}

export function decisionRow(key: AuditKey, hearing: Hearing, settled: Settlement, decision: Decision): Row {
  const { request, entry, revision } = hearing;
  const action = settled.evaluated
    ? concealAction(key, request.action, entry)
    : concealUnchecked(key, request.action, (entry ?? revision)?.secretArguments ?? []);
  // A default can fill in a secret that was not sent.
  const concealed = action !== request.action || secretsIn(settled.action?.arguments, entry).length > 0;
  return {
    id: decision.decisionId,
    type: "decision",
    facets: hearing.facets,
    allow: decision.allow,
    reason: decision.reasons[0]!.code,
    revision: decision.revision,
    body: JSON.stringify(bodyOf(hearing, settled, decision, concealed)),
    payload: payloadOf(key, hearing, settled, action, concealed),
  };
}

function bodyOf(hearing: Hearing, settled: Settlement, decision: Decision, concealed: boolean): DecisionBody {
  const { origin, request, entry } = hearing;
  const screened = decision.allow && entry !== undefined;
  const masked = screened ? maskedFields(hearing, settled) : [];
  return {
    time: isoTime(hearing.now),
    api: origin.api,
    caller: callerStamp(origin),
    traceparent: traceOf(request.traceparent ?? origin.traceparent),
    codes: decision.reasons.map(({ code }) => code),
    micros: Math.round((performance.now() - hearing.startedAt) * 1000),
    evaluationMicros: settled.evaluated && Math.round(settled.evaluated.micros),
    grant: settled.verdict.grant,
    expiresAt: decision.expiresAt,
    ticketDigest: decision.ticket && ticketDigest(decision.ticket),
    claimed: settled.claimed,
    maskedFields: masked.length > 0 ? masked : undefined,
    maxBytes: screened && entry.result.maxBytes !== DEFAULT_MAX_BYTES ? entry.result.maxBytes : undefined,
    approval: settled.approval,
    previous: settled.previous && { decisionId: settled.previous.decisionId },
    retryAt: settled.retryAt,
    policySaid: settled.call ? settled.policySaid : "nothing",
    labelsUnread: (hearing.revision?.manifest?.givesLabels && !keepsLabels(settled)) || undefined,
    block: settled.block?.id,
    concealed: concealed || undefined,
  };
}

/** The record has a subject's labels only as part of the policy's input. */
function keepsLabels({ labels, evaluated }: Settlement): boolean {
  return labels !== undefined && (labels.length === 0 || evaluated !== undefined);
}

function payloadOf(
  key: AuditKey,
  hearing: Hearing,
  { verdict, evaluated }: Settlement,
  action: Action,
  concealed: boolean,
): string {
  const { request, entry } = hearing;
  const { subject, resource, environment, requestId, idempotencyKey } = request;
  const kept = { subject, action, resource, environment, requestId, idempotencyKey };
  return payloadText({
    request: JSON.stringify(kept),
    identity: JSON.stringify(suppliedIdentity(hearing)),
    input:
      concealed && evaluated ? JSON.stringify(concealInput(key, evaluated.input, entry!)) : evaluated?.json,
    reasons: JSON.stringify(concealed ? concealReasons(verdict.reasons) : verdict.reasons),
  });
}

function suppliedIdentity({ request, identity }: Hearing): DecisionPayload["identity"] {
  const { subject, environment, verified } = identity;
  const asSent = subject === request.subject && environment === request.environment;
  return asSent || !subject ? undefined : { subject, server: environment?.server, verified };
}
