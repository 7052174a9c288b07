import { isJsonObject, type Json } from "./value.js";

/** The same text for equal values. Unlike RFC 8785 it takes any string, lone surrogates included. */
export function sortedJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key]!)}`).join(",")}}`;
}
