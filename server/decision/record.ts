// A decision as the record keeps it.
import { randomUUID } from "node:crypto";
import { addedBy } from "../audit/compact.js";
import { payloadText, type Row } from "../audit/row.js";
import type { CallerStamp, DecisionBody, DecisionPayload } from "../audit/stored.js";
import type { Decision } from "../call.js";
import { DEFAULT_MAX_BYTES, sawCanary } from "../screen/rules.js";
import { isoTime } from "../time/clock.js";
import { maskedFields } from "./answer.js";
import type { CallContext, Context } from "./context.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { effectOf, type PolicyResult } from "./result.js";
import { concealAction, concealInput, concealReasons, concealUnchecked, secretsIn } from "./secrets.js";
import { ticketDigest } from "./ticket.js";

const TRACEPARENT = /^[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

export function callerStamp({ caller }: Origin): CallerStamp {
  return { id: caller.id, name: caller.name };
}

/** A malformed trace context is dropped, as its specification asks. */
function traceOf(traceparent: string | undefined): string | undefined {
  return traceparent !== undefined && TRACEPARENT.test(traceparent) ? traceparent : undefined;
}

/**
 * The row of any decision. `details` and `payload` are what its kind of request adds, and `added` can stand in for the
 * payload's input. The payload's parts and `added` are JSON.
 */
export function decisionRow(
  context: Context,
  { decisionId, allow, reasons }: Decision,
  details: Partial<DecisionBody> = {},
  payload: Record<string, string | undefined> = {},
  added?: string,
): Row {
  const { origin, policyResult } = context;
  const policySaid = policyResult ? effectOf(policyResult) : "nothing";
  const body: DecisionBody = {
    time: isoTime(context.now),
    arrivalMicros: context.facets.session === undefined ? undefined : Math.round(context.startedAt * 1000),
    api: origin.api,
    caller: callerStamp(origin),
    codes: reasons.map(({ code }) => code),
    micros: Math.round((performance.now() - context.startedAt) * 1000),
    evaluationMicros: policyResult?.micros && Math.round(policyResult.micros),
    policySaid: policySaid === (allow ? "allow" : "deny") ? undefined : policySaid,
    block: context.block?.id,
    ...details,
    traceparent: traceOf(details.traceparent ?? origin.traceparent),
  };
  payload.reasons = JSON.stringify(details.concealed ? concealReasons(reasons) : reasons);
  const { request: call, identity } = payload;
  const salt = randomUUID();
  return {
    id: decisionId,
    type: "decision",
    facets: context.facets,
    allow,
    reason: reasons[0]!.code,
    revision: context.revision?.name,
    body: JSON.stringify(body),
    payload: payloadText(payload, salt),
    compact: added && payloadText({ call, identity, added, reasons: payload.reasons }, salt),
  };
}

/** The row of a decision on a call, with its secret arguments concealed. */
export function callRow(
  { key }: Pipeline,
  context: CallContext,
  result: PolicyResult,
  decision: Decision,
): Row {
  const { request, entry, revision } = context;
  const { evaluated } = result;
  const sent = context.masked ? { ...request.action, arguments: context.masked.arguments } : request.action;
  const action = evaluated
    ? concealAction(key, sent, entry)
    : concealUnchecked(key, sent, (entry ?? revision)?.secretArguments ?? []);
  // A default can fill in a secret that was not sent.
  const concealed = action !== request.action || secretsIn(result.action?.arguments, entry).length > 0;
  const { subject, resource, requestId, idempotencyKey } = request;
  // The resolved paths repeat parts of the arguments.
  const environment = concealed
    ? request.environment && { ...request.environment, resolved: undefined }
    : request.environment;
  const call = { subject, action, resource, environment, requestId, idempotencyKey };
  const identity = suppliedIdentity(context);
  const input = concealed && evaluated ? concealInput(key, evaluated.input, entry!) : evaluated?.input;
  const payload = {
    request: JSON.stringify(call),
    identity: JSON.stringify(identity),
    input: concealed ? JSON.stringify(input) : evaluated?.json,
  };
  const added =
    evaluated && !concealed ? JSON.stringify(addedBy(evaluated.input, { call, identity })) : undefined;
  const row = decisionRow(
    context,
    decision,
    callDetails(context, result, decision, concealed),
    payload,
    added,
  );
  row.call = { request: call, input };
  return row;
}

function callDetails(
  context: CallContext,
  result: PolicyResult,
  decision: Decision,
  concealed: boolean,
): Partial<DecisionBody> {
  const { entry, labels, previous } = context;
  const screened = decision.allow && entry !== undefined;
  const masked = screened ? maskedFields(context, result) : [];
  // The record has a subject's labels only as part of the policy's input.
  const keepsLabels = labels !== undefined && (labels.length === 0 || result.evaluated !== undefined);
  return {
    traceparent: context.request.traceparent,
    grant: result.grant,
    expiresAt: decision.expiresAt,
    ticketDigest: decision.ticket && ticketDigest(decision.ticket),
    claimed: context.claimed,
    maskedFields: masked.length > 0 ? masked : undefined,
    maxBytes: screened && entry.result.maxBytes !== DEFAULT_MAX_BYTES ? entry.result.maxBytes : undefined,
    approval: context.approval,
    previous: previous && { decisionId: previous.decisionId },
    retryAt: context.retryAt,
    labelsUnread: context.revision?.manifest?.labels.length && !keepsLabels ? true : undefined,
    concealed: concealed || undefined,
    canary: sawCanary(context.masked?.redactions ?? []) || undefined,
  };
}

function suppliedIdentity({ request, identity }: CallContext): DecisionPayload["identity"] {
  const { subject, environment, verified } = identity;
  const asSent = subject === request.subject && environment === request.environment;
  return asSent || !subject ? undefined : { subject, server: environment?.server, verified };
}
