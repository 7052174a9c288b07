import { isJsonObject, type Json } from "./value.js";

/** JSON with sorted keys, so equal values give equal text. Unlike RFC 8785, it accepts lone surrogates. */
export function sortedJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key]!)}`).join(",")}}`;
}
