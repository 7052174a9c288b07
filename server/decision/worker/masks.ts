// Masks the secrets that are found in a request, before any of it is stored. The policy and the tool get them whole.
import { isDeepStrictEqual } from "node:util";
import type { Identity } from "../../access/identify.js";
import type { Action, Call } from "../../call.js";
import { withValues } from "../../json/pointer.js";
import type { Json, JsonObject } from "../../json/value.js";
import type { Admitted, Entry } from "../../manifest/manifest.js";
import { buildInput, type PolicyInput } from "../../policy-input.js";
import { maskArguments, withMasks, wordsOf } from "../../screen/arguments.js";
import { type MaskedArguments, NO_RULES, type Redaction } from "../../screen/rules.js";
import { TARGET_TYPES } from "../../targets/registry.js";
import type { Target } from "../../targets/target.js";
import type { KeptRequest } from "../jobs.js";
import { secretsIn } from "../secrets.js";
import type { LocalJudgement } from "./judge.js";
import type { LocalRevision } from "./revision.js";

export interface LocalRequest {
  revision?: LocalRevision;
  entry?: Entry;
  request: KeptRequest;
  identity: Omit<Identity, "refusal">;
}

/** What may be stored of a call in which secrets were found. Its tool's `secret_arguments` are yet to be concealed. */
interface MaskedCall extends Pick<LocalRequest, "request" | "identity"> {
  input?: PolicyInput;
  redactions: Redaction[];
}

/**
 * Secrets are found by their looks, so a text could be written to pass a command or a target off as one. The masked
 * call is therefore parsed again. If it does not do the same, only single words that name no target are masked.
 */
export function maskCall(
  digestKey: Uint8Array,
  asked: LocalRequest,
  policy: LocalJudgement | undefined,
): MaskedCall | undefined {
  const json = JSON.stringify(freeParts(asked));
  const { patterns, canaries } = asked.revision?.secrets ?? NO_RULES;
  const findSecrets = (targetWords?: Set<string>) =>
    maskArguments(json, { patterns, canaries, level: "secrets", targetWords }, digestKey);
  let found = findSecrets();
  if (!found) return undefined;
  const targets = (policy?.evaluated?.input.targets as Target[] | undefined) ?? admit(asked)?.targets ?? [];
  let masked = withFreeParts(asked, found);
  let admitted = admit(masked);
  if (targets.length > 0 && !doSame(targets, admitted?.targets ?? [], found.standIn)) {
    const words = new Set(targets.flatMap(namesOf).flatMap(wordsOf));
    found = findSecrets(words)!;
    masked = withFreeParts(asked, found);
    admitted = admit(masked);
  }
  // Targets repeat the arguments in many forms, so the record's are derived from the masked ones.
  const added = policy?.evaluated && {
    ...policy.evaluated.added,
    name: admitted?.name,
    arguments: admitted?.arguments,
    targets:
      policy.evaluated.added.targets &&
      (admitted?.targets ?? targets.map(({ type, from }) => ({ type, from }))),
  };
  const { request, identity } = masked;
  const kept = {
    request,
    identity,
    input: added && buildInput(callOf(masked), added),
    redactions: found.redactions,
  };
  return JSON.parse(withMasks(JSON.stringify(kept), found)) as MaskedCall;
}

/** The parts of a call that may hold anything. That includes a name that the manifest does not list, such as a URI. */
function freeParts({ request: { action, subject, resource, environment }, identity, entry }: LocalRequest) {
  const supplied = identity.subject === subject ? undefined : identity.subject?.properties;
  const properties = [action as Action, subject, resource, environment].map((part) => part?.properties);
  const name = action.name === entry?.name ? undefined : action.name;
  return [name, resource?.id, action.arguments, supplied, ...properties] as const;
}

function withFreeParts(asked: LocalRequest, { json }: MaskedArguments): LocalRequest {
  const parts = (JSON.parse(json) as Json[]).map((part) => part ?? undefined) as unknown as ReturnType<
    typeof freeParts
  >;
  const [name, id, args, supplied, ofAction, ofSubject, ofResource, ofEnvironment] = parts;
  const { request, identity, entry } = asked;
  // Declared secrets are concealed whole, by a digest of what was sent.
  const restored = args && withValues(args, secretsIn(request.action.arguments, entry));
  const having = <Part>(part: Part, properties?: JsonObject): Part =>
    part && properties ? { ...part, properties } : part;
  return {
    ...asked,
    request: {
      ...request,
      action: having({ ...request.action, name: name ?? request.action.name, arguments: restored }, ofAction),
      subject: having(request.subject, ofSubject),
      resource: having(request.resource && { ...request.resource, id }, ofResource),
      environment: having(request.environment, ofEnvironment),
    },
    identity: {
      ...identity,
      subject: having(identity.subject, identity.subject === request.subject ? ofSubject : supplied),
      environment: having(identity.environment, ofEnvironment),
    },
  };
}

export function callOf({
  request: { action, resource },
  identity: { subject = { id: "" }, environment },
}: LocalRequest): Call {
  return { subject, action, resource, environment };
}

function admit(asked: LocalRequest): Admitted | undefined {
  const admission = asked.revision?.manifest?.admit(callOf(asked), true);
  return admission?.admitted ? admission : undefined;
}

function namesOf(target: Target): string[] {
  const facts = [...TARGET_TYPES.get(target.type)!.searchedBy, "glob", "described", "functions", "access"];
  return facts.flatMap((fact) => target[fact] ?? []) as string[];
}

/** Whether both reach the same things, and run the same commands with the same words but for the masked ones. */
function doSame(real: readonly Target[], masked: readonly Target[], standIn: RegExp): boolean {
  const argsOf = (target: Target) => (target.args ?? []) as string[];
  const isSame = (target: Target, other: Target) =>
    isDeepStrictEqual(namesOf(target), namesOf(other)) &&
    argsOf(target).length === argsOf(other).length &&
    argsOf(other).every((word, index) => word === argsOf(target)[index] || word.search(standIn) >= 0);
  return real.length === masked.length && real.every((target, index) => isSame(target, masked[index]!));
}
