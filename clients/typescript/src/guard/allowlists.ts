// Which messages may pass without a decision, and what is removed from a client's message.
import { isObject } from "../json.js";
import type { JsonObject } from "../messages.js";
import { CLIENT_CAPABILITIES, objectAt, type Response } from "./jsonrpc.js";
import type { GuardOptions } from "./options.js";

const CLIENT_NOTIFICATIONS = [
  "notifications/initialized",
  "notifications/progress",
  "notifications/tasks/status",
];

const SERVER_METHODS = new Set([
  "ping",
  "sampling/createMessage",
  "elicitation/create",
  "tasks/get",
  "tasks/result",
  "tasks/list",
  "tasks/cancel",
  "notifications/cancelled",
  "notifications/progress",
  "notifications/message",
  "notifications/resources/updated",
  "notifications/resources/list_changed",
  "notifications/tools/list_changed",
  "notifications/prompts/list_changed",
  "notifications/elicitation/complete",
  "notifications/subscriptions/acknowledged",
  "notifications/tasks",
  "notifications/tasks/status",
]);

export function serverMaySend({ allowRoots }: GuardOptions, method: string): boolean {
  return method === "roots/list" ? allowRoots === true : SERVER_METHODS.has(method);
}

/** Anything else without an id, a `tools/call` included, is dropped. */
export function clientMayNotify({ allowRoots }: GuardOptions, method: string): boolean {
  return method === "notifications/roots/list_changed"
    ? allowRoots === true
    : CLIENT_NOTIFICATIONS.includes(method);
}

/** A client that guesses the id of a server's `roots/list` could answer ahead of the guard's refusal. */
export function clientMayAnswer({ allowRoots }: GuardOptions, response: Response): boolean {
  return allowRoots === true || !("result" in response && holdsRoots(response.result));
}

export function cleanParams({ allowRoots }: GuardOptions, params: JsonObject): JsonObject {
  // `_meta.fastmcp` would let a client pick a version of a tool that is neither listed nor pinned.
  const own = without(params, "_meta", (key) => /^(octroi\/(?!idempotencyKey$)|fastmcp$)/i.test(key));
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
