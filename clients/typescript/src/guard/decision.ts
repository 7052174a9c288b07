// Asks the service about a call, until there is an answer to act on.
import { setTimeout as sleep } from "node:timers/promises";
import { denial, denialFor } from "../answers.js";
import { messageOf } from "../errors.js";
import type { Action, DecideRequest, Decision, Identity } from "../messages.js";
import { recordOutcome } from "../outcome.js";
import { environmentOf, type Exchange, identityOf } from "./exchange.js";
import { objectAt } from "./jsonrpc.js";
import { resolveLinks, UnresolvedPath } from "./links.js";
import { livePin } from "./pins.js";

const FIRST_POLL_MS = 200;
const LONGEST_POLL_MS = 3000;
const TRACEPARENT = /^00-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

/** Never rejects. The decision's `subject` is set whenever one is known. */
export async function decideCall(exchange: Exchange, action: Action): Promise<Decision> {
  let identity: Identity;
  try {
    identity = await identityOf(exchange);
  } catch (error) {
    exchange.options.onError?.(error);
    return denial("unauthenticated", "the caller could not be identified");
  }
  try {
    const decision = await decideOnRealPaths(exchange, identity, action);
    return { ...decision, subject: decision.subject ?? identity.subject };
  } catch (error) {
    return error instanceof UnresolvedPath ? denial("invalid_target", messageOf(error)) : denialFor(error);
  }
}

/**
 * Links are resolved again after an allow: only the service can make a relative path absolute,
 * and a link may have changed during a wait for approval.
 */
async function decideOnRealPaths(exchange: Exchange, identity: Identity, action: Action): Promise<Decision> {
  const names = exchange.options.resolveLinks;
  if (!names || !action.arguments || action.method !== "tools/call")
    return decidePatiently(exchange, identity, action);
  let args = await resolveLinks(action.arguments, names);
  for (let attempt = 0; attempt < 2; attempt++) {
    const decision = await decidePatiently(exchange, identity, { ...action, arguments: args });
    if (!decision.allow || !decision.arguments) return decision;
    const real = await resolveLinks(decision.arguments, names).catch(() => undefined);
    if (JSON.stringify(real) === JSON.stringify(decision.arguments)) return decision;
    await release(exchange, decision);
    if (!real) break;
    args = real;
  }
  throw new UnresolvedPath("a path's symbolic links cannot be resolved");
}

async function decidePatiently(exchange: Exchange, identity: Identity, action: Action): Promise<Decision> {
  const { options, signal } = exchange;
  const deadline = Date.now() + (options.approvalWaitMs ?? 0);
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
    const request = await requestFor(exchange, identity, action);
    signal.throwIfAborted();
    const decision = await options.client.decide(request);
    const left = deadline - Date.now();
    if (decision.allow || decision.approval?.status !== "pending" || left <= 0) return decision;
    await sleep(Math.min(pause, left), undefined, { signal });
  }
}

async function requestFor(exchange: Exchange, identity: Identity, action: Action): Promise<DecideRequest> {
  const { "octroi/idempotencyKey": idempotencyKey, traceparent } = objectAt(exchange.params, "_meta");
  return {
    ...identity,
    action:
      action.method === "tools/call" ? { ...action, pin: await livePin(exchange, action.name) } : action,
    resource: await exchange.options.resource?.(action, exchange.context),
    environment: environmentOf(exchange),
    idempotencyKey: typeof idempotencyKey === "string" ? idempotencyKey : undefined,
    traceparent: typeof traceparent === "string" && TRACEPARENT.test(traceparent) ? traceparent : undefined,
  };
}

/** Gives an unused allow back, which frees its idempotency key and its share of a budget. */
export async function release({ options }: Exchange, { decisionId }: Decision): Promise<void> {
  await recordOutcome(options.client, { decisionId, status: "not_run", executor: options.executor });
}
