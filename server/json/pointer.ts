// JSON Pointers, RFC 6901.
import type { Json, JsonObject } from "./value.js";

export { formatPointer } from "../../clients/common/json.js";

export function parsePointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Follows own members only, so that `/constructor` and `/length` find nothing. */
export function valueAt(root: Json | undefined, path: readonly string[]): Json | undefined {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null) return undefined;
    if (!Object.prototype.propertyIsEnumerable.call(value, key)) return undefined;
    value = (value as Record<string, Json>)[key];
  }
  return value;
}

/**
 * A copy of `args` with each value put at its path, where that path exists. With no value, the member is removed. No
 * part is copied twice.
 */
export function withValues(
  args: JsonObject,
  values: readonly [path: readonly string[], value?: Json][],
): JsonObject {
  const top = { args };
  const copies = new Set<Json>();
  for (const [path, value] of values) {
    if (valueAt(top.args, path) === undefined) continue;
    let [parent, key]: [JsonObject, string] = [top, "args"];
    for (const next of path) {
      const child = parent[key] as JsonObject | Json[];
      if (!copies.has(child)) copies.add((parent[key] = Array.isArray(child) ? [...child] : { ...child }));
      [parent, key] = [parent[key] as JsonObject, next];
    }
    if (value === undefined) delete parent[key];
    else parent[key] = value;
  }
  return top.args;
}

export function withoutMembers(args: JsonObject, pointers: readonly string[]): JsonObject {
  return withValues(
    args,
    pointers.map((pointer) => [parsePointer(pointer)]),
  );
}
