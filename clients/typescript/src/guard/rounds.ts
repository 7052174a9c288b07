// A call that answers `input_required` comes back with the client's input, and goes on under its first decision.
import { randomUUID } from "node:crypto";
import type { Action, Decision, JsonObject } from "../messages.js";
import { type Exchange, filterFor, ownerKey, userKey } from "./exchange.js";
import type { Reply } from "./jsonrpc.js";
import { createMemory } from "../memory.js";
import { liveDefinition } from "./pins.js";
import { screenObject } from "./screening.js";

export interface Allowed {
  action: Action;
  decision: Decision;
  /** What the server asked to have back in the next round. */
  requestState: unknown;
}

/** The client's `requestState` is a single-use handle, followed by the server's own state if it has one. */
const WRAPPED_STATE = /^(octroi:[\da-f-]{36})(?::(.*))?$/s;

const paused = createMemory<Allowed>(64 << 20, 15 * 60_000);

/** About what it takes in memory, where a member or an item costs far more than its text. */
function bytesOf(value: unknown): number {
  const json = JSON.stringify(value);
  let parts = 0;
  for (const starts = /[,[{]/g; starts.test(json);) parts++;
  return 2 * json.length + 48 * parts;
}

export async function pauseCall(exchange: Exchange, allowed: Allowed, result: JsonObject): Promise<Reply> {
  const screened = await screenObject(exchange.options, result, exchange.decisionId);
  const handle = `octroi:${randomUUID()}`;
  const key = ownerKey(exchange, allowed.decision.subject) + handle;
  const kept = { ...allowed, requestState: result.requestState };
  paused.set(key, kept, bytesOf([key, kept]), userKey(exchange, allowed.decision.subject));
  const state = screened.requestState;
  return { result: { ...screened, requestState: typeof state === "string" ? `${handle}:${state}` : handle } };
}

/**
 * Finds the paused call that this request continues. Without one, the call is decided again.
 * The subject must also still see the tool: a block or a new bundle may have come during the pause.
 */
export async function resumeCall(exchange: Exchange, action: Action): Promise<Allowed | undefined> {
  const handle = unwrap(exchange.params)?.[1];
  if (!handle) return undefined;
  const { tools, subject } = await filterFor(exchange, exchange.method, [
    await listed(exchange, action.name),
  ]);
  const key = ownerKey(exchange, subject) + handle;
  const allowed = paused.get(key);
  if (tools.length === 0 || JSON.stringify(allowed?.action) !== JSON.stringify(action)) return undefined;
  paused.delete(key);
  return allowed;
}

async function listed(exchange: Exchange, name: string): Promise<JsonObject> {
  if (exchange.method === "resources/read") return { uri: name };
  return (exchange.method === "tools/call" && (await liveDefinition(exchange, name))) || { name };
}

export function serverState(params: JsonObject): unknown {
  const wrapped = unwrap(params);
  return wrapped ? wrapped[2] : params.requestState;
}

function unwrap({ requestState }: JsonObject): RegExpExecArray | null {
  return typeof requestState === "string" ? WRAPPED_STATE.exec(requestState) : null;
}
