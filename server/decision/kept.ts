// What the record keeps of a call. Every argument that is stored with a decision passes through here.
import { addedText } from "../audit/compact.js";
import type { AuditKey } from "../audit/key.js";
import { type DecisionBody, type DecisionPayload, mayRun } from "../audit/stored.js";
import type { Decision } from "../call.js";
import { parsePointer, valueAt, withoutMembers } from "../json/pointer.js";
import type { JsonObject } from "../json/value.js";
import type { PolicyInput } from "../policy-input.js";
import { DEFAULT_MAX_BYTES, sawCanary } from "../screen/rules.js";
import { maskedFields } from "./answer.js";
import type { Kept } from "./record.js";
import { concealAction, concealInput, concealUnchecked, secretsIn } from "./secrets.js";
import type { CallVerdict, CheckedCall, Judgement } from "./steps.js";
import { ticketDigest } from "./ticket.js";

export interface KeptCall {
  request: DecisionPayload["request"];
  input?: PolicyInput;
  withheld?: readonly string[];
  /** The arguments that the tool gets, if the call is allowed. */
  decided?: JsonObject;
  concealed: boolean;
}

/** The call with each secret replaced, whether it was found or its tool declares it. */
export function keptCall(key: AuditKey, asked: CheckedCall, policy: Judgement | undefined): KeptCall {
  const { entry, revision, masked } = asked;
  const {
    action: sent,
    subject,
    resource,
    environment,
    requestId,
    idempotencyKey,
  } = (masked ?? asked).request;
  const judged = policy?.evaluated?.input;
  // An observed tool that is not listed reaches the policy too, and nothing says where its secrets are.
  const paths = (entry ?? revision)?.secretArguments ?? [];
  const action = judged && entry ? concealAction(key, sent, entry) : concealUnchecked(key, sent, paths);
  const request = { subject, action, resource, environment, requestId, idempotencyKey };
  // A default can fill in a secret that was not sent.
  if (!masked && action === sent && secretsIn(judged?.action.arguments, entry).length === 0) {
    return {
      request,
      input: judged,
      withheld: policy?.withheld,
      decided: policy?.action.arguments,
      concealed: false,
    };
  }
  // The resolved paths repeat parts of the arguments.
  request.environment &&= { ...request.environment, resolved: undefined };
  // Labels may have been read again since the call was masked.
  const labelled = judged &&
    masked?.input && {
      ...masked.input,
      environment: { ...masked.input.environment, labels: judged.environment.labels },
    };
  const input = judged && concealInput(key, labelled ?? judged, entry);
  if (input && !entry) input.action = concealUnchecked(key, input.action, paths);
  const args = input?.action.arguments;
  if (!args) return { request, input, decided: action.arguments, concealed: true };
  // A pointer that leads nowhere passes through a name that was masked.
  const withheld = policy?.withheld?.filter((pointer) => valueAt(args, parsePointer(pointer)) !== undefined);
  return { request, input, withheld, decided: withoutMembers(args, withheld ?? []), concealed: true };
}

export function keptOfCall(
  asked: CheckedCall,
  { request, input, withheld, concealed }: KeptCall,
  verdict: CallVerdict,
  decision: Decision,
): Kept {
  const { policy } = verdict;
  const evaluated = policy?.evaluated;
  return {
    details: callDetails(asked, verdict, decision, concealed),
    parts: {
      request: JSON.stringify(request),
      identity: JSON.stringify(suppliedIdentity(asked)),
      input: concealed ? JSON.stringify(input) : evaluated?.json,
      withheld: JSON.stringify(withheld),
      added: evaluated && !concealed ? addedText(policy.call, evaluated.added) : undefined,
    },
    call: { request, input },
  };
}

function callDetails(
  { request, entry, revision, masked }: CheckedCall,
  { effect, policy, previous }: CallVerdict,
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

function suppliedIdentity({ request, identity, masked }: CheckedCall): DecisionPayload["identity"] {
  const asSent = identity.subject === request.subject && identity.environment === request.environment;
  const { subject, environment, verified } = masked?.identity ?? identity;
  return asSent || !subject ? undefined : { subject, server: environment?.server, verified };
}
