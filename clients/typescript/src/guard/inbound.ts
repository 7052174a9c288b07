// What is taken out of a client's message before the server sees it.
import { isObject } from "../json.js";
import type { JsonObject } from "../messages.js";
import { CLIENT_CAPABILITIES, objectAt, type Response } from "./jsonrpc.js";
import type { GuardOptions } from "./options.js";

const NOTIFICATIONS = ["notifications/initialized", "notifications/progress", "notifications/tasks/status"];

/** Anything else without an id, a `tools/call` included, is dropped. */
export function mayNotify({ allowRoots }: GuardOptions, method: string): boolean {
  return method === "notifications/roots/list_changed" ? allowRoots === true : NOTIFICATIONS.includes(method);
}

/** A client that guesses the id of a server's `roots/list` could answer ahead of the guard's refusal. */
export function mayAnswer({ allowRoots }: GuardOptions, response: Response): boolean {
  return allowRoots === true || !("result" in response && holdsRoots(response.result));
}

export function cleanParams({ allowRoots }: GuardOptions, params: JsonObject): JsonObject {
  const own = without(params, "_meta", (key) => /^octroi\/(?!idempotencyKey$)/i.test(key));
  if (allowRoots) return own;
  const clean = without(without(own, "capabilities", isRoots), "inputResponses", (_, answer) =>
    holdsRoots(answer),
  );
  return own._meta
    ? { ...clean, _meta: without(objectAt(own, "_meta"), CLIENT_CAPABILITIES, isRoots) }
    : clean;
}

function isRoots(key: string): boolean {
  return key.toLowerCase() === "roots";
}

function holdsRoots(answer: unknown): boolean {
  return isObject(answer) && Object.keys(answer).some(isRoots);
}

/** `parent` without the members of `parent[field]` that `isUnwanted` picks. */
function without(parent: JsonObject, field: string, isUnwanted: (key: string, value: unknown) => boolean) {
  if (parent[field] === undefined) return parent;
  const kept = Object.entries(objectAt(parent, field)).filter(([key, value]) => !isUnwanted(key, value));
  return { ...parent, [field]: Object.fromEntries(kept) };
}
