// JSON in which a number that a double would round keeps its spelling. It stays with the native parser:
// lossless-json's own lets a `__proto__` or `isLosslessNumber` member change what an object is.
import { randomUUID } from "node:crypto";
import { compareNumber, isNumber } from "lossless-json";
import { RawJson, replaceNumbers, stringify } from "../common/raw-json.js";
import type { JsonCodec } from "../typescript/src/guard/index.js";

class LongNumber extends RawJson {
  get [Symbol.toStringTag](): string {
    return "a number with more digits than a double holds";
  }
}

const MAY_ROUND = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

function parse(text: string): unknown {
  if (!MAY_ROUND.test(text)) return JSON.parse(text);
  const prefix = randomUUID();
  const marked = replaceNumbers(text, (number) => (wouldRound(number) ? `"${prefix}${number}"` : number));
  if (marked === text) return JSON.parse(text);
  return JSON.parse(marked, (key, value: unknown) => {
    if (key.startsWith(prefix)) throw new SyntaxError("A key must be a string");
    return typeof value === "string" && value.startsWith(prefix)
      ? new LongNumber(value.slice(prefix.length))
      : value;
  });
}

function wouldRound(token: string): boolean {
  if (!MAY_ROUND.test(token) || !isNumber(token)) return false;
  const double = Number(token);
  return !Number.isFinite(double) || compareNumber(token, String(double)) !== 0;
}

export const exactJson: JsonCodec = { parse, stringify };
