import { joinBounded } from "../limits.js";
import { formatDefault } from "../text/verbs.js";
import { RegoNumber, RegoObject, type Value } from "../value/value.js";

/**
 * What a template works on: a JSON value, one of its own constants (Go's `int` and `float64`), or nothing.
 * A number in the JSON is Go's `json.Number`, which counts as a string.
 */
export type Datum = Value | bigint | number | undefined;

export const NO_VALUE = "<no value>";

/** Fails the evaluation, since OPA has an answer that this code doesn't. */
export function unsupported(feature: string): never {
  throw new Error(`strings.render_template does not support ${feature}`);
}

export function textOf(datum: Datum): string | undefined {
  if (datum instanceof RegoNumber) return datum.text;
  return typeof datum === "string" ? datum : undefined;
}

export function lengthOf(datum: Datum): number | undefined {
  if (datum instanceof RegoObject) return datum.entries.length;
  return Array.isArray(datum) ? datum.length : textOf(datum)?.length;
}

export function isTrue(datum: Datum): boolean {
  return Boolean(lengthOf(datum) ?? datum);
}

/** As Go's `%v` shows it. */
export function show(datum: Datum): string {
  if (datum == null) return "<nil>";
  if (Array.isArray(datum)) return `[${joinBounded(datum, show, " ")}]`;
  if (datum instanceof RegoObject) {
    return `map[${joinBounded(datum.entries, ([key, value]) => `${show(key)}:${show(value)}`, " ")}]`;
  }
  if (typeof datum === "bigint" || typeof datum === "number") return formatDefault(datum, { flags: "" });
  return textOf(datum) ?? (datum ? "true" : "false");
}
