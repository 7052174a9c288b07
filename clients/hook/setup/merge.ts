// Adds Octroi's settings to a person's, and takes out those that it added earlier and no longer wants.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../typescript/src/json.js";
import type { JsonObject } from "../../typescript/src/messages.js";

const HOOK_COMMAND = /(?:octroi|main\.c?js)['"]? hook [a-z]/;

export interface Merged {
  settings: JsonObject;
  /** What the person did not have already. Give it to the next merge. */
  added: JsonObject;
}

export function mergeSettings(current: JsonObject, wanted: JsonObject, addedEarlier: JsonObject): Merged {
  const added = missingFrom(without(current, addedEarlier), wanted);
  const kept = without(current, missingFrom(wanted, addedEarlier));
  return {
    settings: combined(withoutOldHooks(kept, wanted), wanted) as JsonObject,
    added: (added ?? {}) as JsonObject,
  };
}

/** The part of `wanted` that `current` lacks, or undefined if it has all of it. */
export function missingFrom(current: unknown, wanted: unknown): unknown {
  if (Array.isArray(wanted)) return unlessEmpty(wanted.filter((item) => !holds(current, item)));
  if (!isObject(wanted)) return current === wanted ? undefined : wanted;
  return mapMembers(wanted, (member, key) => missingFrom(memberOf(current, key), member));
}

/** Whether the value, or anything in it, runs Octroi's hook. */
export function hasHook(value: unknown): boolean {
  if (typeof value === "string") return HOOK_COMMAND.test(value);
  return typeof value === "object" && value !== null && Object.values(value).some(hasHook);
}

export function memberOf(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), value);
}

function without(current: unknown, unwanted: unknown): unknown {
  if (unwanted === undefined) return current;
  if (Array.isArray(current)) return unlessEmpty(current.filter((item) => !holds(unwanted, item)));
  if (!isObject(current)) return current === unwanted ? undefined : current;
  return mapMembers(current, (member, key) => without(member, memberOf(unwanted, key)));
}

/** Hooks that were pasted in by hand are replaced too, since a second one would decide every call again. */
function withoutOldHooks(settings: unknown, wanted: JsonObject): unknown {
  if (!isObject(settings) || !isObject(settings.hooks) || !hasHook(settings.hooks)) return settings;
  const hooks = mapMembers(settings.hooks, (entries, event) => {
    if (!Array.isArray(entries) || !hasHook(entries)) return entries;
    // The new hook takes the old one's place, because Codex trusts a hook by its position.
    const replacements = [memberOf(wanted, "hooks", event) ?? []].flat() as unknown[];
    return unlessEmpty(
      entries.flatMap((entry: unknown) => {
        if (!hasHook(entry)) return [entry];
        const others = ([memberOf(entry, "hooks") ?? []].flat() as unknown[]).filter(
          (hook) => !hasHook(hook),
        );
        return others.length > 0 ? [{ ...(entry as JsonObject), hooks: others }] : replacements.splice(0);
      }),
    );
  });
  return { ...settings, hooks: hooks ?? {} };
}

/** `wanted` laid over `current`: objects by key, and lists item by item. Empty parts of `wanted` are left out. */
export function combined(current: unknown, wanted: unknown, path = ""): unknown {
  if (typeof wanted !== "object" || wanted === null) return wanted ?? current;
  if (current != null && (Array.isArray(wanted) ? !Array.isArray(current) : !isObject(current)))
    throw new Error(`${path.slice(1)} must be ${Array.isArray(wanted) ? "a list" : "an object"}`);
  if (Array.isArray(wanted)) return [current ?? [], missingFrom(current, wanted) ?? []].flat();
  const members = mapMembers(wanted as JsonObject, (member, key) =>
    missingFrom(undefined, member) === undefined
      ? undefined
      : combined(memberOf(current, key), member, `${path}.${key}`),
  );
  return { ...(current as JsonObject | undefined), ...members };
}

function holds(list: unknown, item: unknown): boolean {
  if (!Array.isArray(list)) return false;
  return typeof item === "object"
    ? list.some((other) => isDeepStrictEqual(other, item))
    : list.includes(item);
}

function unlessEmpty(list: unknown[]): unknown[] | undefined {
  return list.length > 0 ? list : undefined;
}

/** Leaves out each member that becomes undefined, and is undefined itself if none remains. */
function mapMembers(
  object: JsonObject,
  map: (member: unknown, key: string) => unknown,
): JsonObject | undefined {
  const members = Object.entries(object)
    .map(([key, member]) => [key, map(member, key)] as const)
    .filter(([, member]) => member !== undefined);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}
