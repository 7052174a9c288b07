import { randomUUID } from "node:crypto";
import type { Json } from "./value.js";

const PLACEHOLDER = randomUUID();
let met: string[] | undefined;

/** JSON that stays text on its way through, so that its numbers keep their spelling and it is not parsed twice. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    if (!met) return JSON.parse(this.text);
    met.push(this.text);
    return PLACEHOLDER;
  }
}

/** `JSON.stringify` that writes each `RawJson` as it is. */
export function stringify(value: unknown): string {
  const texts: string[] = (met = []);
  try {
    const json = JSON.stringify(value);
    return texts.length === 0 ? json : json.replaceAll(`"${PLACEHOLDER}"`, () => texts.shift()!);
  } finally {
    met = undefined;
  }
}

/** A value's type after it has been sent as JSON and parsed again. */
export type Serialized<Value> = Value extends Date
  ? string
  : Value extends RawJson
    ? unknown
    : Value extends Json
      ? Value
      : Value extends object
        ? { [Key in keyof Value]: Serialized<Value[Key]> }
        : Value;
