// JSON Pointers, RFC 6901.
import type { Json } from "./value.js";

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
