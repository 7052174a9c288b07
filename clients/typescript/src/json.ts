import { invalidRequest } from "./errors.js";
import type { JsonObject } from "./messages.js";

export interface JsonCodec {
  parse(text: string): unknown;
  stringify(value: unknown): string;
}

/** Far past the service's own limit, and far short of the stack's. It also stops a cycle. */
const MAX_DEPTH = 400;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((member) => isTooDeep(member, depth + 1));
}

/** Throws, naming the place, for a value that JSON.stringify would change or drop without a word. */
export function assertPlainJson(value: unknown, path: (string | number)[] = []): void {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return;
  if (typeof value === "number") {
    if (Number.isFinite(value)) return;
    throw invalidRequest(`/${path.join("/")} cannot be carried exactly: ${value}`);
  }
  if (path.length > MAX_DEPTH) throw invalidRequest(`/${path.slice(0, 3).join("/")} is nested too deeply`);
  const isList = Array.isArray(value);
  if (!isList && !isPlainObject(value)) {
    throw invalidRequest(`/${path.join("/")} cannot be carried exactly: ${tagOf(value).slice(8, -1)}`);
  }
  for (const key of isList ? value.keys() : Object.keys(value)) {
    const member = (value as JsonObject)[key];
    if (member === undefined && !isList) continue;
    path.push(key);
    assertPlainJson(member, path);
    path.pop();
  }
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value);
}

function isPlainObject(value: unknown): value is JsonObject {
  return tagOf(value) === "[object Object]" && typeof (value as JsonObject).toJSON !== "function";
}
