// JSON in which a number that a double would round keeps its spelling. It stays with the native parser:
// lossless-json's own lets a `__proto__` or `isLosslessNumber` member change what an object is.
import { randomUUID } from "node:crypto";
import { compareNumber, isNumber } from "lossless-json";
import type { JsonCodec } from "../typescript/src/guard/index.js";

/** Prefixes the strings that stand for numbers, while `stringify` runs. */
let standIn = "";

class LongNumber {
  constructor(readonly text: string) {}

  toJSON(): string | number {
    return standIn ? standIn + this.text : Number(this.text);
  }

  get [Symbol.toStringTag](): string {
    return "a number with more digits than a double holds";
  }
}

const MAY_ROUND = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

function parse(text: string): unknown {
  if (!MAY_ROUND.test(text)) return JSON.parse(text);
  const prefix = randomUUID();
  const marked = quoteLongNumbers(text, prefix);
  if (marked === text) return JSON.parse(text);
  return JSON.parse(marked, (key, value: unknown) => {
    if (key.startsWith(prefix)) throw new SyntaxError("A key must be a string");
    return typeof value === "string" && value.startsWith(prefix)
      ? new LongNumber(value.slice(prefix.length))
      : value;
  });
}

function quoteLongNumbers(text: string, prefix: string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let marked = "";
  let copied = 0;
  for (let match; (match = token.exec(text));) {
    if (match[0] === '"') token.lastIndex = endOfString(text, token.lastIndex);
    else if (wouldRound(match[0])) {
      marked += `${text.slice(copied, match.index)}"${prefix}${match[0]}"`;
      copied = token.lastIndex;
    }
  }
  return marked + text.slice(copied);
}

function endOfString(text: string, start: number): number {
  let index = start;
  while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
  return Math.min(index + 1, text.length);
}

function wouldRound(token: string): boolean {
  if (!MAY_ROUND.test(token) || !isNumber(token)) return false;
  const double = Number(token);
  return !Number.isFinite(double) || compareNumber(token, String(double)) !== 0;
}

function stringify(value: unknown): string {
  standIn = randomUUID();
  try {
    const text = JSON.stringify(value);
    return text.includes(standIn) ? text.replace(new RegExp(`"${standIn}([^"]+)"`, "g"), "$1") : text;
  } finally {
    standIn = "";
  }
}

export const exactJson: JsonCodec = { parse, stringify };
