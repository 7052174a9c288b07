// Values as text: JSON, plus sets and keys of any type.
import { fromText, toText } from "./utf8.js";
import { type Entry, RegoNumber, RegoObject, RegoSet, type Value } from "./value.js";

const TOKEN = /[\s,]*([-+.\w]+(?:\(\))?|\S)/y;
const WORDS = new Map<string, Value>([
  ["null", null],
  ["true", true],
  ["false", false],
  ["set()", new RegoSet([])],
]);

/** Reads what `opa_value_dump` wrote, or JSON that is known to be valid. It checks nothing. */
export function readValue(text: string): Value {
  let position = 0;
  let token = next();

  function next(): string {
    TOKEN.lastIndex = position;
    const found = TOKEN.exec(text)?.[1] ?? "";
    position = found === '"' ? endOfString(text, TOKEN.lastIndex) : TOKEN.lastIndex;
    return found === '"' ? text.slice(TOKEN.lastIndex - 1, position) : found;
  }

  function take(expected: string): boolean {
    if (token !== expected) return false;
    token = next();
    return true;
  }

  function value(): Value {
    if (take("[")) return array();
    if (take("{")) return objectOrSet();
    const scalar = token;
    token = next();
    if (scalar.startsWith('"')) return unescape(scalar.slice(1, -1));
    return WORDS.has(scalar) ? WORDS.get(scalar)! : new RegoNumber(scalar);
  }

  function array(): Value[] {
    const items = [];
    while (!take("]")) items.push(value());
    return items;
  }

  function objectOrSet(): Value {
    const items: Value[] = [];
    const entries: Entry[] = [];
    while (!take("}")) {
      const first = value();
      if (take(":")) entries.push([first, value()]);
      else items.push(first);
    }
    return items.length > 0 ? new RegoSet(items) : new RegoObject(entries);
  }

  return value();
}

function endOfString(text: string, position: number): number {
  while (text[position] !== '"') position += text[position] === "\\" ? 2 : 1;
  return position + 1;
}

function unescape(content: string): string {
  if (!content.includes("\\")) return content;
  return content.replace(/(?:\\u.{4}){1,1000}(?:\\ud[c-f]..)?|\\./gi, (escapes) =>
    fromText(JSON.parse(`"${escapes}"`) as string),
  );
}

/** Undefined if `bytes` is not JSON. Numbers keep their spelling. */
export function readJson(bytes: string): Value | undefined {
  const text = toText(bytes);
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  return readValue(fromText(text));
}

/** The value as Rego source, with `quote` spelling its strings. */
export function writeValue(value: Value, quote: (bytes: string) => string): string {
  if (typeof value === "string") return quote(value);
  if (value === null || typeof value === "boolean") return String(value);
  if (value instanceof RegoNumber) return value.text;
  const list = (items: readonly Value[]): string => items.map((item) => writeValue(item, quote)).join(", ");
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (value instanceof RegoSet) return value.items.length > 0 ? `{${list(value.items)}}` : "set()";
  return `{${value.entries.map(([key, item]) => `${writeValue(key, quote)}: ${writeValue(item, quote)}`).join(", ")}}`;
}
