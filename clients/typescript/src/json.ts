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

/** Throws, naming the place, for a value that JSON.stringify would change or drop silently. */
export function assertPlainJson(value: unknown): void {
  const fault = faultIn(value, 0);
  if (!fault) return;
  const { path, what } = fault;
  if (path.length > MAX_DEPTH) throw invalidRequest(`/${path.slice(0, 3).join("/")} is nested too deeply`);
  throw invalidRequest(`/${path.join("/")} cannot be carried exactly: ${what}`);
}

interface JsonFault {
  path: (string | number)[];
  what: string;
}

function faultIn(value: unknown, depth: number): JsonFault | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : { path: [], what: `${value}` };
  if (depth > MAX_DEPTH || !(Array.isArray(value) || isPlainObject(value)))
    return { path: [], what: tagOf(value).slice(8, -1) };
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const fault = faultIn(value[index], depth + 1);
      if (fault) return within(index, fault);
    }
    return undefined;
  }
  for (const key in value) {
    const member = value[key];
    const fault = member === undefined ? undefined : faultIn(member, depth + 1);
    if (fault && Object.hasOwn(value, key)) return within(key, fault);
  }
  return undefined;
}

function within(key: string | number, { path, what }: JsonFault): JsonFault {
  return { path: [key, ...path], what };
}

function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value);
}

function isPlainObject(value: unknown): value is JsonObject {
  return tagOf(value) === "[object Object]" && typeof (value as JsonObject).toJSON !== "function";
}
