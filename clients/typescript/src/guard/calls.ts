// The requests that need a decision: tools/call, resources/read and prompts/get.
import { denial } from "../answers.js";
import { authorize, release } from "../enforce/index.js";
import { isObject } from "../json.js";
import type { Action, DecideRequest, Decision, JsonObject } from "../messages.js";
import { environmentOf, type Exchange, identityOf, NotTaken, ServerLost } from "./exchange.js";
import { failure, INTERNAL_ERROR, INVALID_PARAMS, objectAt, pick, type Reply, withMeta } from "./jsonrpc.js";
import { livePin } from "./pins.js";
import { refusal } from "./replies.js";
import { checkPin, Outdated, type PinCheck, sendCall } from "./restarts.js";
import { type Allowed, pauseCall, resumeCall, serverState } from "./rounds.js";
import { completeWith, screenReply } from "./screening.js";
import { rememberTask, taskIdIn } from "./tasks.js";

const TRACEPARENT = /^00-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;
const CANCELLED = failure(INTERNAL_ERROR, "The call was cancelled while it ran, and may have taken effect.");

export async function guardCall(exchange: Exchange): Promise<Reply> {
  const action = readAction(exchange);
  if (!action) return failure(INVALID_PARAMS, `Invalid params for ${exchange.method}`);

  const resumed = await resumeCall(exchange, action);
  if (resumed) return run(exchange, resumed, (params) => exchange.ask(exchange.method, params));

  return decideAndRun(exchange, action).catch((reason) => {
    if (reason instanceof Outdated) return decideAndRun(exchange, action);
    throw reason;
  });
}

async function decideAndRun(exchange: Exchange, action: Action): Promise<Reply> {
  const check: PinCheck = { restarts: exchange.catalog.restarts };
  const decision = await decideCall(exchange, action, check);
  exchange.decision = decision;
  if (!decision.allow) {
    exchange.signal.throwIfAborted();
    return refusal(exchange, decision);
  }
  const allowed = { action, decision, requestState: serverState(exchange.params) };
  try {
    return await run(exchange, allowed, (params) => sendCall(exchange, allowed, check, params));
  } catch (reason) {
    if (reason instanceof NotTaken) {
      exchange.decisionId = undefined;
      await release(exchange.options, decision);
    }
    throw reason;
  }
}

/** The decision's `subject` is set whenever one is known. */
async function decideCall(exchange: Exchange, action: Action, check: PinCheck): Promise<Decision> {
  const { options, signal, context, params } = exchange;
  const identity = await identityOf(exchange).catch((error) => void options.onError?.(error));
  if (!identity) return denial("unauthenticated", "the caller could not be identified");
  const { "octroi/idempotencyKey": idempotencyKey, traceparent } = objectAt(params, "_meta");
  const request = {
    ...identity,
    action,
    environment: environmentOf(exchange),
    idempotencyKey: typeof idempotencyKey === "string" ? idempotencyKey : undefined,
    traceparent: typeof traceparent === "string" && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
  const skipsPaths = () => options.resolveLinks !== false && check.pin?.noFiles;
  const refresh = async ({ action, environment, ...rest }: DecideRequest) => ({
    ...rest,
    action: { ...action, pin: await checkPin(exchange, action, check) },
    resource: await options.resource?.(action, context),
    // If the tool has since gained a file target, the service finds it unresolved and denies the call.
    environment: skipsPaths() ? { ...environment, resolved: {} } : environment,
  });
  let decision = await authorize(options, request, { signal, refresh });
  if (skipsPaths() && decision.reasons[0]?.code === "invalid_target") {
    check.pin = await livePin(exchange, action.name, true).catch(() => check.pin);
    if (!skipsPaths()) decision = await authorize(options, request, { signal, refresh });
  }
  return { ...decision, subject: decision.subject ?? identity.subject };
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

async function run(
  exchange: Exchange,
  allowed: Allowed,
  send: (params: JsonObject) => Promise<Reply>,
): Promise<Reply> {
  exchange.decisionId = allowed.decision.decisionId;
  let reply: Reply;
  try {
    reply = await send(decidedParams(exchange, allowed));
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

/** Built from the decision, so that the server gets exactly what was decided and no other field. */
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
