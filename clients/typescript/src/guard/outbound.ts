// The messages that a server may start. Each is screened, and any other is blocked.
import type { JsonObject } from "../messages.js";
import type { GuardOptions } from "./options.js";
import { screenObject } from "./screening.js";

const METHODS = new Set([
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
  "notifications/tasks/status",
]);

export function mayStart({ allowRoots }: GuardOptions, method: string): boolean {
  return method === "roots/list" ? allowRoots === true : METHODS.has(method);
}

/** The client's own progress token is put back afterwards, since by its name it would pass for a secret. */
export async function screenParams(
  options: GuardOptions,
  params: JsonObject,
  call: { decisionId?: string; progressToken?: unknown } = {},
): Promise<JsonObject> {
  const { progressToken, ...rest } = params;
  if (progressToken === undefined || progressToken !== call.progressToken) {
    return screenObject(options, params, call.decisionId);
  }
  return { progressToken, ...(await screenObject(options, rest, call.decisionId)) };
}
