import { isObject } from "../json.js";
import type { JsonObject } from "../messages.js";

export type Id = string | number;

export interface Notification {
  method: string;
  params?: JsonObject;
}

export interface Request extends Notification {
  id: Id;
}

export interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

export type Reply = { result: JsonObject } | { error: RpcError };

export type Response = Reply & { id: Id };

export type Message = Request | Notification | Response;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
/** Outside the range that JSON-RPC reserves, where the SDKs keep their own codes. */
export const DENIED = -31403;

export const PROTOCOL_VERSION = "io.modelcontextprotocol/protocolVersion";
export const CLIENT_INFO = "io.modelcontextprotocol/clientInfo";
export const CLIENT_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
export const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

export function isId(value: unknown): value is Id {
  return typeof value === "string" || Number.isSafeInteger(value);
}

/** Copies the members that JSON-RPC defines and no others, so that a laxer parser can't read another message. */
export function readMessage(raw: unknown): Message | undefined {
  if (!isObject(raw) || raw.jsonrpc !== "2.0") return undefined;
  const { id, method, params, result, error } = raw;
  if (method !== undefined) {
    if (typeof method !== "string" || (params !== undefined && !isObject(params))) return undefined;
    const notification = params ? { method, params } : { method };
    return id === undefined ? notification : isId(id) ? { id, ...notification } : undefined;
  }
  if (!isId(id)) return undefined;
  if (isObject(error)) return { id, error: readError(error) };
  return isObject(result) ? { id, result } : undefined;
}

export function readError({ code, message, data }: JsonObject): RpcError {
  return {
    code: Number.isSafeInteger(code) ? (code as number) : INTERNAL_ERROR,
    message: typeof message === "string" ? message : "Internal error",
    ...(data !== undefined && { data }),
  };
}

export function isRequest(message: Message): message is Request {
  return "method" in message && "id" in message;
}

export function failure(code: number, message: string): { error: RpcError } {
  return { error: { code, message } };
}

/** The object under `key`, or an empty one. */
export function objectAt(parent: JsonObject | undefined, key: string): JsonObject {
  const value = parent?.[key];
  return isObject(value) ? value : {};
}

/** The objects in the list under `key`. */
export function objectsAt(parent: JsonObject, key: string): JsonObject[] {
  const list = parent[key];
  return Array.isArray(list) ? list.filter(isObject) : [];
}

export function pick(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.filter((key) => object[key] !== undefined).map((key) => [key, object[key]]));
}

export function withMeta(object: JsonObject, entries: JsonObject): JsonObject {
  return { ...object, _meta: { ...objectAt(object, "_meta"), ...entries } };
}

/** From revision 2026-07-28 on, there is no handshake: each request names its revision. */
export function isModern(params: JsonObject | undefined): boolean {
  return objectAt(params, "_meta")[PROTOCOL_VERSION] !== undefined;
}

/** A subscription's id is that of the request that opened it, and the guard rewrites request ids. */
export function withSubscriptionId(body: JsonObject, id: Id | undefined): JsonObject {
  const isSubscription = id !== undefined && SUBSCRIPTION_ID in objectAt(body, "_meta");
  return isSubscription ? withMeta(body, { [SUBSCRIPTION_ID]: id }) : body;
}
