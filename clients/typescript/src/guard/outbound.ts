// The messages that a server may start. Each is screened, and any other is blocked.
import type { GuardOptions } from "./options.js";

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
