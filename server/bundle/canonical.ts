// The form in which OPA hashes a JSON file: compact, keys in UTF-8 order, numbers as they were spelled.
import { replaceNumbers } from "../../clients/common/raw-json.js";
import type { Json } from "../json/value.js";

const LINE_SEPARATOR = /[\u2028\u2029]/g;
const SURROGATE = /[\ud800-\udfff]/;

/** Throws if `text` is not JSON. */
export function canonicalJson(text: string): string {
  JSON.parse(text);
  // Parsing would round numbers, so each is replaced by its place in a list of spellings.
  const spellings: string[] = [];
  const indexed = replaceNumbers(text, (number) => String(spellings.push(number) - 1));
  const canonical = write(JSON.parse(indexed) as Json, spellings);
  return canonical.replace(LINE_SEPARATOR, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`);
}

function write(value: Json, spellings: string[]): string {
  if (typeof value === "number") return spellings[value]!;
  if (typeof value === "string") return JSON.stringify(value.toWellFormed());
  if (typeof value === "boolean" || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => write(item, spellings)).join(",")}]`;
  const members = inUtf8Order(Object.keys(value)).map(
    (key) => `${write(key, spellings)}:${write(value[key]!, spellings)}`,
  );
  return `{${members.join(",")}}`;
}

/** JavaScript's own order, by UTF-16 units, differs only where there are surrogates. */
function inUtf8Order(keys: string[]): string[] {
  if (!keys.some((key) => SURROGATE.test(key))) return keys.sort();
  return keys.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}
