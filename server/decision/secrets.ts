// Secret arguments reach the policy and the tool. Everything that is stored gets a keyed digest in their place.
import type { AuditKey } from "../audit/key.js";
import type { Reason } from "../call.js";
import { formatPointer, valueAt, withValueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import type { Entry } from "../manifest/manifest.js";
import { sortedJson } from "../json/sorted.js";
import type { PolicyInput } from "./input.js";

export type Secret = [path: readonly string[], value: Json];

export function secretsIn(args: JsonObject | undefined, entry: Entry | undefined): Secret[] {
  return (entry?.secretArguments ?? []).flatMap((path): Secret[] => {
    const value = valueAt(args, path);
    return value === undefined ? [] : [[path, value]];
  });
}

/** A copy of `args` with each value put at its path, where that path exists. */
export function withValues(args: JsonObject, values: readonly Secret[]): JsonObject {
  return values.reduce(
    (result, [path, value]) =>
      valueAt(result, path) === undefined ? result : (withValueAt(result, path, value) as JsonObject),
    args,
  );
}

export function concealAction<A extends { arguments?: JsonObject }>(
  key: AuditKey,
  action: A,
  entry: Entry | undefined,
): A {
  const secrets = secretsIn(action.arguments, entry);
  if (secrets.length === 0) return action;
  const digests = secrets.map(([path, value]): Secret => [
    path,
    `hmac-sha256:${key.mac("argument", sortedJson(value))}`,
  ]);
  return { ...action, arguments: withValues(action.arguments!, digests) };
}

/** Targets that were derived from a secret go with it. */
export function concealInput(key: AuditKey, input: PolicyInput, entry: Entry): PolicyInput {
  const pointers = entry.secretArguments.map((path) => `${formatPointer(path)}/`);
  const isSecret = (from: string): boolean =>
    pointers.some((pointer) => from.startsWith(pointer) || pointer.startsWith(from));
  const targets = input.targets?.map((target) =>
    isSecret(`${target.from as string}/`) ? { type: target.type!, from: target.from! } : target,
  );
  return { ...input, action: concealAction(key, input.action, entry), targets };
}

/** A policy may quote any part of a secret in any form, so a call that has one keeps its reasons' codes alone. */
export function concealReasons(reasons: readonly Reason[]): Reason[] {
  return reasons.map(({ code }) => ({ code, message: "not kept, since the call has secret arguments" }));
}
