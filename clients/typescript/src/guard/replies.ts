// The replies that the guard writes itself.
import { explainDenial } from "../enforce/index.js";
import { isObject } from "../json.js";
import type { Decision, JsonObject } from "../messages.js";
import type { Exchange } from "./exchange.js";
import { DENIED, INTERNAL_ERROR, isModern, readError, type Reply, withMeta } from "./jsonrpc.js";

/** A duplicate gets the first call's result, marked as a repeat. Any other deny gets its reason. */
export function refusal(exchange: Exchange, decision: Decision): Reply {
  const { decisionId, reasons, previous, approval, retryAt } = decision;
  const { code, message } = reasons[0]!;
  if (code === "duplicate" && previous?.result !== undefined && exchange.params.task === undefined) {
    return asRepeat(replyFrom(exchange, previous.result), previous.decisionId);
  }
  if (code === "unavailable" || code === "invalid_token") exchange.options.onError?.(new Error(message));
  const facts = { decisionId, reason: code, ...(approval && { approval }), ...(retryAt && { retryAt }) };
  return problem(exchange, DENIED, explainDenial(decision), facts);
}

/** A model never sees `_meta`, and would take the first call's result for a second effect. */
function asRepeat(reply: Reply, decisionId: string): Reply {
  const text = `[Repeat: nothing was run again. This is the reply to the first call, decision ${decisionId}.]`;
  if ("error" in reply) return { error: { ...reply.error, message: `${reply.error.message} ${text}` } };
  const { content } = reply.result;
  const noted = Array.isArray(content) && { content: [...(content as unknown[]), { type: "text", text }] };
  return { result: withMeta({ ...reply.result, ...noted }, { "octroi/repeat": { decisionId } }) };
}

export function withheld(exchange: Exchange, note: string): Reply {
  return problem(exchange, INTERNAL_ERROR, note, { decisionId: exchange.decisionId, reason: "withheld" });
}

/** A tool's problem is a result, which the model reads. Where no such result fits, it is an error. */
function problem(exchange: Exchange, code: number, text: string, facts: JsonObject): Reply {
  if (!expectsToolResult(exchange)) return { error: { code, message: text, data: facts } };
  const result = { content: [{ type: "text", text }], isError: true, _meta: { "octroi/decision": facts } };
  return { result: inRevision(exchange, result) };
}

function expectsToolResult({ method, params }: Exchange): boolean {
  return method === "tasks/result" || (method === "tools/call" && params.task === undefined);
}

/** What the record keeps of a reply: its result, or `{error}`. */
export function recordedForm(reply: Reply): JsonObject {
  return "result" in reply ? reply.result : { error: reply.error };
}

/** The reverse of `recordedForm`. An executor, or a note in place of a result, may have left any value. */
function replyFrom(exchange: Exchange, recorded: unknown): Reply {
  if (isObject(recorded)) {
    if (isObject(recorded.error) && Object.keys(recorded).length === 1)
      return { error: readError(recorded.error) };
    if (exchange.method !== "tools/call" || Array.isArray(recorded.content)) {
      return { result: inRevision(exchange, recorded) };
    }
  }
  // Sent as an error, because any other result must fit the tool's output schema.
  const text = typeof recorded === "string" ? recorded : JSON.stringify(recorded);
  return problem(exchange, DENIED, text, { reason: "duplicate" });
}

function inRevision({ params }: Exchange, { resultType: _, ...result }: JsonObject): JsonObject {
  return isModern(params) ? { ...result, resultType: "complete" } : result;
}

/** A cached answer would skip the next decision, and a shared cache would serve it to someone else. */
export function uncached(result: JsonObject): JsonObject {
  return "ttlMs" in result || "cacheScope" in result
    ? { ...result, ttlMs: 0, cacheScope: "private" }
    : result;
}
