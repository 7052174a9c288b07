// A call that becomes a task stays one decision, completed by the task's final result.
import { isObject } from "../json.js";
import type { Decision, JsonObject } from "../messages.js";
import { type Exchange, filterFor, ownerKey, userKey } from "./exchange.js";
import {
  failure,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  objectAt,
  objectsAt,
  pick,
  readError,
  type Reply,
} from "./jsonrpc.js";
import { createMemory } from "../memory.js";
import { completeWith, screenObject, screenReply } from "./screening.js";

/** The decision of each task, by owner and task. */
const decisions = createMemory<string>(32 << 20, 24 * 3_600_000);
/** What an entry takes beyond its key. */
const TASK_BYTES = 200;

export function taskIdIn(params: JsonObject, result: JsonObject): string | undefined {
  const task = result.resultType === "task" ? result : params.task ? objectAt(result, "task") : {};
  return typeof task.taskId === "string" ? task.taskId : undefined;
}

export function rememberTask(exchange: Exchange, taskId: string, { subject, decisionId }: Decision): void {
  const key = ownerKey(exchange, subject) + taskId;
  decisions.set(key, decisionId, key.length + TASK_BYTES, userKey(exchange, subject));
}

async function verifiedOwner(exchange: Exchange): Promise<string> {
  return ownerKey(exchange, (await filterFor(exchange, "tools/call", [])).subject);
}

function decisionOf(owner: string, { taskId }: JsonObject): string | undefined {
  return typeof taskId === "string" ? decisions.get(owner + taskId) : undefined;
}

/** tasks/get, tasks/result, tasks/update and tasks/cancel. */
export async function guardTask(exchange: Exchange): Promise<Reply> {
  const { method, params } = exchange;
  exchange.decisionId = decisionOf(await verifiedOwner(exchange), params);
  if (!exchange.decisionId) return failure(INVALID_PARAMS, "Task not found");
  const reply = await exchange.ask(method, pick(params, ["taskId", "inputResponses", "_meta"]));
  if (method === "tasks/result") return completeWith(exchange, reply);
  return "result" in reply ? guardStatus(exchange, reply.result) : screenReply(exchange, reply);
}

/** From revision 2026-07-28 on, a finished task's status holds its result or error. */
async function guardStatus(exchange: Exchange, { result, error, ...task }: JsonObject): Promise<Reply> {
  const final = isObject(error) ? { error: readError(error) } : isObject(result) ? { result } : undefined;
  const outcome = final && (await completeWith(exchange, final));
  if (!final && (task.status === "cancelled" || task.status === "failed")) {
    await completeWith(exchange, failure(INTERNAL_ERROR, `The task ended as ${task.status}.`));
  }
  if (outcome && "error" in outcome && !error) return outcome;
  return { result: { ...(await screenObject(exchange.options, task, exchange.decisionId)), ...outcome } };
}

export async function guardTaskList(exchange: Exchange): Promise<Reply> {
  const owner = await verifiedOwner(exchange);
  const reply = await exchange.ask("tasks/list", pick(exchange.params, ["cursor", "_meta"]));
  if ("error" in reply) return screenReply(exchange, reply);
  const own = objectsAt(reply.result, "tasks").filter((task) => decisionOf(owner, task));
  const tasks = await Promise.all(
    own.map((task) => screenObject(exchange.options, task, decisionOf(owner, task))),
  );
  return { result: { ...pick(reply.result, ["nextCursor"]), tasks } };
}

/** Lets a subscription follow those of `taskIds` that its subject started, and returns them. */
export async function followTasks(exchange: Exchange, taskIds: unknown[]): Promise<unknown[]> {
  const owner = await verifiedOwner(exchange);
  exchange.tasks = new Map();
  for (const taskId of taskIds) {
    const decisionId = decisionOf(owner, { taskId });
    if (decisionId) exchange.tasks.set(taskId, decisionId);
  }
  return [...exchange.tasks.keys()];
}

/** A notification holds the same status as tasks/get, result included, so it too completes the call. */
export async function screenTaskNotification(
  subscription: Exchange | undefined,
  status: JsonObject = {},
): Promise<JsonObject> {
  const decisionId = subscription?.tasks?.get(status.taskId);
  if (!subscription || !decisionId) throw new Error("no subscription follows this task");
  const reply = await guardStatus({ ...subscription, decisionId }, status);
  if ("error" in reply) throw new Error(reply.error.message);
  return reply.result;
}
