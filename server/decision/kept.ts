// What the record keeps of a call. Every argument that is stored with a decision passes through here.
import { addedText } from "../audit/compact.js";
import type { AuditKey } from "../audit/key.js";
import { type DecisionBody, type DecisionPayload, mayRun } from "../audit/stored.js";
import type { Decision } from "../call.js";
import { DEFAULT_MAX_BYTES, sawCanary } from "../screen/rules.js";
import { maskedFields } from "./answer.js";
import type { Kept } from "./record.js";
import { concealAction, concealInput, concealUnchecked, secretsIn } from "./secrets.js";
import type { CallVerdict, IdentifiedCall } from "./steps.js";
import { ticketDigest } from "./ticket.js";

export function keptOfCall(
  key: AuditKey,
  asked: IdentifiedCall,
  verdict: CallVerdict,
  decision: Decision,
): Kept {
  const { request, entry, revision } = asked;
  const { masked, policy } = verdict;
  const evaluated = policy?.evaluated;
  const sent = masked ? { ...request.action, arguments: masked.arguments } : request.action;
  const action = evaluated
    ? concealAction(key, sent, entry)
    : concealUnchecked(key, sent, (entry ?? revision)?.secretArguments ?? []);
  // A default can fill in a secret that was not sent.
  const concealed =
    action !== request.action || secretsIn(evaluated?.input.action.arguments, entry).length > 0;
  const { subject, resource, requestId, idempotencyKey } = request;
  // The resolved paths repeat parts of the arguments.
  const environment = concealed
    ? request.environment && { ...request.environment, resolved: undefined }
    : request.environment;
  const call = { subject, action, resource, environment, requestId, idempotencyKey };
  const input = concealed && evaluated ? concealInput(key, evaluated.input, entry) : evaluated?.input;
  return {
    details: callDetails(asked, verdict, decision, concealed),
    parts: {
      request: JSON.stringify(call),
      identity: JSON.stringify(suppliedIdentity(asked)),
      input: concealed ? JSON.stringify(input) : evaluated?.json,
      added: evaluated && !concealed ? addedText(policy.call, evaluated.added) : undefined,
    },
    call: { request: call, input },
  };
}

function callDetails(
  { request, entry, revision }: IdentifiedCall,
  { effect, policy, masked, previous }: CallVerdict,
  decision: Decision,
  concealed: boolean,
): Partial<DecisionBody> {
  const fields = mayRun(effect) && policy ? maskedFields(policy) : [];
  const maxBytes = mayRun(effect) ? entry?.result.maxBytes : undefined;
  // The record has a subject's labels only as part of the policy's input.
  const keepsLabels = policy?.facts.labels && (policy.facts.labels.length === 0 || policy.evaluated);
  return {
    traceparent: request.traceparent,
    grant: policy?.grant,
    expiresAt: decision.expiresAt,
    ticketDigest: decision.ticket && ticketDigest(decision.ticket),
    maskedFields: fields.length > 0 ? fields : undefined,
    maxBytes: maxBytes === DEFAULT_MAX_BYTES ? undefined : maxBytes,
    previous: previous && { decisionId: previous.decisionId },
    labelsUnread: revision?.manifest?.labels.length && !keepsLabels ? true : undefined,
    concealed: concealed || undefined,
    canary: sawCanary(masked?.redactions ?? []) || undefined,
  };
}

function suppliedIdentity({ request, identity }: IdentifiedCall): DecisionPayload["identity"] {
  const { subject, environment, verified } = identity;
  const asSent = subject === request.subject && environment === request.environment;
  return asSent || !subject ? undefined : { subject, server: environment?.server, verified };
}
