// What the record keeps of a call. Every argument that is stored with a decision passes through here.
import { randomUUID } from "node:crypto";
import { addedText, writePayload } from "../../audit/compact.js";
import { namesOf, termHashesOf } from "../../audit/index/targets.js";
import type { AuditKey } from "../../audit/key.js";
import { columnText } from "../../audit/row.js";
import type { DecisionPayload } from "../../audit/stored.js";
import type { Steps } from "../../concurrency/steps.js";
import { parsePointer, valueAt, withoutMembers } from "../../json/pointer.js";
import type { Examined } from "../jobs.js";
import { concealAction, concealInput, concealUnchecked, keptReasons, secretsIn } from "../secrets.js";
import { type Patch, patchesFor } from "../ticket.js";
import type { LocalJudgement } from "./judge.js";
import { type LocalRequest, maskCall } from "./masks.js";

type Masked = ReturnType<typeof maskCall>;

interface Concealed extends Pick<DecisionPayload, "input" | "withheld"> {
  request: DecisionPayload["request"];
  concealed?: true;
  patches?: Patch[];
}

/** `json` is the request's text, which is stored as it is if it holds no secret. */
export function* keptCall(
  key: AuditKey,
  asked: LocalRequest,
  json: string,
  policy: LocalJudgement | undefined,
): Steps<[Examined[0], payload: string]> {
  const masked = maskCall(key.derive("result"), asked, policy);
  yield;
  const { request, input, withheld, concealed, patches } = withoutSecrets(key, asked, masked, policy);
  const evaluated = policy?.evaluated;
  const identity = suppliedIdentity(asked, masked);
  const parts = {
    request: concealed ? JSON.stringify(request) : json,
    identity: identity && JSON.stringify(identity),
    input: concealed ? JSON.stringify(input) : evaluated?.json,
    withheld: withheld && JSON.stringify(withheld),
    reasons: JSON.stringify(keptReasons(policy?.result.reasons ?? [], concealed)),
    added: evaluated && !concealed ? addedText(policy.call, evaluated.added) : undefined,
  };
  const { payload, payloadDigest } = writePayload(parts, randomUUID());
  yield;
  const tool = masked && columnText(masked.request.action.name);
  const terms = termHashesOf(namesOf({ request, input }));
  return [{ payloadDigest, concealed, patches, redactions: masked?.redactions, tool, terms }, payload];
}

/** The call with each secret replaced, whether it was found or its tool declares it. */
function withoutSecrets(
  key: AuditKey,
  asked: LocalRequest,
  masked: Masked,
  policy: LocalJudgement | undefined,
): Concealed {
  const { entry, revision } = asked;
  const { request: given } = masked ?? asked;
  const sent = given.action;
  const judged = policy?.evaluated?.input;
  // An observed tool that is not listed reaches the policy too, and nothing says where its secrets are.
  const paths = (entry ?? revision)?.secretArguments ?? [];
  const action = judged && entry ? concealAction(key, sent, entry) : concealUnchecked(key, sent, paths);
  // A default can fill in a secret that was not sent.
  if (!masked && action === sent && secretsIn(judged?.action.arguments, entry).length === 0)
    return { request: given, input: judged, withheld: policy?.withheld };
  // The resolved paths repeat parts of the arguments.
  const environment = given.environment && { ...given.environment, resolved: undefined };
  const { subject, resource, requestId, idempotencyKey } = given;
  const request = { subject, action, resource, environment, requestId, idempotencyKey };
  const input = judged && concealInput(key, masked?.input ?? judged, entry);
  if (input && !entry) input.action = concealUnchecked(key, input.action, paths);
  const args = input?.action.arguments;
  if (!args || policy?.result.effect === "deny") return { request, input, concealed: true };
  // A pointer that leads nowhere passes through a name that was masked.
  const withheld = policy?.withheld?.filter((pointer) => valueAt(args, parsePointer(pointer)) !== undefined);
  const real = withoutMembers(judged!.action.arguments!, policy?.withheld ?? []);
  const patches = patchesFor(withoutMembers(args, withheld ?? []), real);
  return { request, input, withheld, patches, concealed: true };
}

function suppliedIdentity({ request, identity }: LocalRequest, masked: Masked): DecisionPayload["identity"] {
  const asSent = identity.subject === request.subject && identity.environment === request.environment;
  const { subject, environment, verified } = masked?.identity ?? identity;
  return asSent || !subject ? undefined : { subject, server: environment?.server, verified };
}
