// A rule's value, read as JSON text so that its numbers keep their spelling.
import { valueAt } from "../json/pointer.js";
import { isJsonObject, type Json } from "../json/value.js";
import { elements, member, members } from "../json/text.js";
import { denial, type PolicyResult, resultOfAllow } from "./result.js";

/** Rules for which `true` means no. */
const PROHIBITION = /(?:^|\/)(?:deny|denied|denies|violations?)$/;

export function isProhibition(path: string): boolean {
  return PROHIBITION.test(path);
}

/** A package's value is its rules merged with the data at the same path. This leaves the rules. */
export function withoutData(json: string, data: Json | undefined): string | undefined {
  if (data === undefined) return json;
  if (!isJsonObject(data) || !json.startsWith("{")) return undefined;
  const kept = [...members(json)].flatMap(([key, value]) => {
    const rest = withoutData(value, valueAt(data, [key]));
    return rest === undefined ? [] : [member(key, rest)];
  });
  return kept.length > 0 ? `{${kept.join()}}` : undefined;
}

export function childOf(json: string | undefined, key: string): string | undefined {
  if (json?.startsWith("{")) return new Map(members(json)).get(key);
  return json?.startsWith("[") && /^\d+$/.test(key) ? [...elements(json)][Number(key)] : undefined;
}

/** The record's reading of a value: a boolean, or the `allow` of a decision or a package. */
export function resultOfValue(path: string, value: string | undefined): PolicyResult {
  const said = childOf(childOf(value, "decision"), "allow") ?? childOf(value, "allow") ?? value ?? "false";
  return isProhibition(path) || (said !== "true" && said !== "false")
    ? denial("answered", "the rule's value is not a permission")
    : resultOfAllow(said === "true");
}
