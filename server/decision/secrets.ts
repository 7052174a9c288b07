// Secret arguments reach the policy and the tool. Everything that is stored gets a keyed digest in their place.
import type { AuditKey } from "../audit/key.js";
import type { Reason } from "../call.js";
import { EVERY, placesIn, pointersMeet } from "../json/places.js";
import { parsePointer, withValues } from "../json/pointer.js";
import { isJsonObject, type Json, type JsonObject } from "../json/value.js";
import type { Entry } from "../manifest/manifest.js";
import { sortedJson } from "../../clients/common/json.js";
import type { PolicyInput } from "../policy-input.js";

export type Secret = [path: readonly string[], value: Json];

/** Past this, a list is one secret, since a digest is far longer than a short element. */
const MAX_SECRETS_IN_LIST = 1000;

export function secretsIn(args: JsonObject | undefined, entry: Entry | undefined): Secret[] {
  if (!entry?.secretArguments.length) return [];
  return entry.secretArguments.flatMap((pointer) => {
    const places = placesIn(args, pointer);
    const secret = places.length > MAX_SECRETS_IN_LIST ? placesIn(args, outermostList(pointer)) : places;
    return secret.flatMap(({ path, value }): Secret[] => (value === undefined ? [] : [[path, value]]));
  });
}

/** The pointer up to its first list, or all of it. The arguments themselves are never a list. */
function outermostList(pointer: readonly string[]): readonly string[] {
  return pointer.includes(EVERY, 1) ? pointer.slice(0, pointer.indexOf(EVERY, 1)) : pointer;
}

function digestOf(key: AuditKey, value: Json): string {
  return `hmac-sha256:${key.mac("argument", sortedJson(value))}`;
}

export function concealAction<A extends { arguments?: JsonObject }>(
  key: AuditKey,
  action: A,
  entry: Entry | undefined,
): A {
  const secrets = secretsIn(action.arguments, entry);
  if (!action.arguments || secrets.length === 0) return action;
  const digests = secrets.map(([path, value]): Secret => [path, digestOf(key, value)]);
  return { ...action, arguments: withValues(action.arguments, digests) };
}

/**
 * For a call that the manifest did not admit, whose secrets may be out of place. Beside what lies at `paths`, it
 * conceals a member of a secret's name at any depth and in any case, and text that stands for the object around one.
 * A list with secrets in it is concealed whole.
 */
export function concealUnchecked<A extends { arguments?: JsonObject }>(
  key: AuditKey,
  action: A,
  paths: Entry["secretArguments"],
): A {
  if (paths.length === 0 || !action.arguments) return action;
  const names = new Set(paths.map((path) => path.findLast((key) => key !== EVERY)?.toLowerCase()));
  let found = false;
  function conceal(value: Json, ahead: typeof paths, named = false): Json {
    if (named || ahead.some((path) => path.length === 0 || typeof value === "string")) {
      found = true;
      return digestOf(key, value);
    }
    const past = (name: string): typeof paths =>
      ahead.filter((path) => path[0] === name).map((path) => path.slice(1));
    if (Array.isArray(value)) return value.map((item, index) => conceal(item, past(String(index))));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, member]) => [
        name,
        conceal(member, past(name), names.has(name.toLowerCase())),
      ]),
    );
  }
  const concealed = conceal(action.arguments, paths.map(outermostList));
  return found ? { ...action, arguments: concealed } : action;
}

/** Targets that were derived from a secret go with it. */
export function concealInput(key: AuditKey, input: PolicyInput, entry: Entry | undefined): PolicyInput {
  const isSecret = (from: string) =>
    from.startsWith("/") && entry?.secretArguments.some((secret) => pointersMeet(secret, parsePointer(from)));
  const targets = input.targets?.map((target) => {
    const { type, from } = target as { type: string; from: string };
    return isSecret(from) ? { type, from } : target;
  });
  return { ...input, action: concealAction(key, input.action, entry), targets };
}

/** A policy may quote any part of a secret in any form, so a call that has one keeps its reasons' codes alone. */
export function keptReasons(reasons: Reason[], concealed: boolean | undefined): Reason[] {
  if (!concealed) return reasons;
  return reasons.map(({ code }) => ({
    code,
    message: "not kept, since it could quote a secret of the call",
  }));
}
