// The filter on an argument's value. It runs here, since PostgreSQL's JSON functions refuse a NUL.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { parsePointer, valueAt } from "../../json/pointer.js";
import type { Json } from "../../json/value.js";
import { parsePayload } from "../compact.js";

export interface WantedArgument {
  path: string[];
  /** The value as text, and as the JSON that it spells, if it does. */
  readings: Json[];
}

export const argumentSchema = z
  .string()
  .regex(/^\/[^=]*=/, "expected a JSON Pointer and a value, such as /path=/srv/reports/q3.txt")
  .transform((text): WantedArgument => {
    const equals = text.indexOf("=");
    return { path: parsePointer(text.slice(0, equals)), readings: readingsOf(text.slice(equals + 1)) };
  });

function readingsOf(text: string): Json[] {
  try {
    return [text, JSON.parse(text) as Json];
  } catch {
    return [text];
  }
}

/** Whether the argument, as sent or as normalized, is the wanted value or a list that holds it. */
export function hasArgument(payload: string, { path, readings }: WantedArgument): boolean {
  const { request, input } = parsePayload(payload);
  return [request?.action?.arguments, valueAt(input as Json | undefined, ["action", "arguments"])]
    .map((args) => valueAt(args, path))
    .flatMap((value) => (Array.isArray(value) ? [value, ...value] : [value]))
    .some((value) => readings.some((reading) => isDeepStrictEqual(value, reading)));
}
