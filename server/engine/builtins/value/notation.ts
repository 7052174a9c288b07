// Values as text: JSON, plus sets and keys of any type.
import { joinBounded } from "../limits.js";
import { fromText, isStray, runes, toText } from "./utf8.js";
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
  const write = (item: Value): string => writeValue(item, quote);
  if (Array.isArray(value)) return `[${joinBounded(value, write, ", ")}]`;
  if (value instanceof RegoSet)
    return value.items.length > 0 ? `{${joinBounded(value.items, write, ", ")}}` : "set()";
  return `{${joinBounded(value.entries, ([key, item]) => `${write(key)}: ${write(item)}`, ", ")}}`;
}

/** An object's fields as they would stand in JSON: by name, a key that is no string in its JSON form. */
export function jsonFields(object: RegoObject): (readonly [name: string, value: Value])[] {
  const named = object.entries.map(([key, value]): Entry => [
    typeof key === "string" ? key : writeJson(key),
    value,
  ]);
  return new RegoObject(named).entries as [string, Value][];
}

/** JSON as Go writes it. With `margin`, each member starts a line, one `indent` further in. */
export function writeJson(value: Value, margin = "", indent = ""): string {
  const inner = margin + indent;
  const write = (item: Value): string => writeJson(item, inner, indent);
  const lines = <T>(members: readonly T[], line: (member: T) => string): string =>
    members.length > 0 ? inner + joinBounded(members, line, `,${inner}`) + margin : "";
  if (Array.isArray(value)) return `[${lines(value, write)}]`;
  if (value instanceof RegoSet) return `[${lines(value.items, write)}]`;
  if (!(value instanceof RegoObject)) return writeValue(value, quoteJson);
  return `{${lines(jsonFields(value), ([name, item]) => `${quoteJson(name)}:${margin && " "}${write(item)}`)}}`;
}

function quoteJson(bytes: string): string {
  const spelled = runes(JSON.stringify(bytes)).map((rune) => {
    const character = toText(rune);
    const escaped = isStray(rune) || /[<>&\u2028\u2029]/.test(character);
    return escaped ? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}` : rune;
  });
  return spelled.join("");
}
