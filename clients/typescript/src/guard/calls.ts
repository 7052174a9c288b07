// The requests that need a decision: tools/call, resources/read and prompts/get.
import { denial, hasExpired } from "../answers.js";
import { isObject } from "../json.js";
import type { Action, Decision, JsonObject } from "../messages.js";
import { decideCall, release } from "./decision.js";
import { type Exchange, ServerLost } from "./exchange.js";
import { failure, INTERNAL_ERROR, INVALID_PARAMS, objectAt, pick, type Reply, withMeta } from "./jsonrpc.js";
import { refusal } from "./replies.js";
import { type Allowed, pauseCall, resumeCall, serverState } from "./rounds.js";
import { completeWith, screenReply } from "./screening.js";
import { rememberTask, taskIdIn } from "./tasks.js";

const EXPIRED = denial("expired", "the decision expired before the call could start");
const CANCELLED = failure(INTERNAL_ERROR, "The call was cancelled while it ran, and may have taken effect.");

export async function guardCall(exchange: Exchange): Promise<Reply> {
  const action = readAction(exchange);
  if (!action) return failure(INVALID_PARAMS, `Invalid params for ${exchange.method}`);

  const resumed = await resumeCall(exchange, action);
  if (resumed) return run(exchange, resumed);

  const decision = await decideCall(exchange, action);
  const isUsable = decision.allow && !exchange.signal.aborted && !hasExpired(decision);
  if (isUsable) return run(exchange, { action, decision, requestState: serverState(exchange.params) });

  if (decision.allow) await release(exchange, decision);
  exchange.signal.throwIfAborted();
  return refusal(exchange, decision.allow ? { ...EXPIRED, decisionId: decision.decisionId } : decision);
}

function nameField(method: string): string {
  return method === "resources/read" ? "uri" : "name";
}

function readAction({ method, params }: Exchange): Action | undefined {
  const name = params[nameField(method)];
  const args = method === "resources/read" ? undefined : (params.arguments ?? undefined);
  const key = objectAt(params, "_meta")["octroi/idempotencyKey"] ?? "";
  if (typeof name !== "string" || typeof key !== "string") return undefined;
  return args === undefined || isObject(args) ? { name, method, arguments: args } : undefined;
}

async function run(exchange: Exchange, allowed: Allowed): Promise<Reply> {
  exchange.decisionId = allowed.decision.decisionId;
  let reply: Reply;
  try {
    reply = await exchange.ask(exchange.method, decidedParams(exchange, allowed));
  } catch (reason) {
    // A lost server leaves the outcome unknown, and so unrecorded, until an operator releases the call.
    if (!(reason instanceof ServerLost)) await completeWith(exchange, CANCELLED);
    throw reason;
  }
  if ("error" in reply) return completeWith(exchange, reply);
  if (reply.result.resultType === "input_required") return pauseCall(exchange, allowed, reply.result);
  const taskId = taskIdIn(exchange.params, reply.result);
  if (taskId === undefined) return completeWith(exchange, reply);
  rememberTask(exchange, taskId, allowed.decision);
  return screenReply(exchange, reply);
}

/** Built from the decision, so that the server gets what was decided and nothing that merely looks like it. */
function decidedParams({ method, params, options }: Exchange, { action, decision, requestState }: Allowed) {
  const decided = {
    [nameField(method)]: decision.name ?? action.name,
    ...(method !== "resources/read" && decision.arguments && { arguments: decision.arguments }),
    ...pick({ ...params, requestState }, ["task", "inputResponses", "requestState", "_meta"]),
  };
  return withMeta(decided, { "octroi/caller": callerOf(decision, options.passTicket) });
}

function callerOf({ subject, decisionId, ticket }: Decision, passTicket = false): JsonObject {
  const caller = {
    subject: subject?.id,
    tenant: subject?.tenant,
    decisionId,
    ticket: passTicket ? ticket : undefined,
  };
  return pick(caller, Object.keys(caller));
}
