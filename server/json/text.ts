// Scans JSON text without parsing it, which would respell numbers, drop repeated keys and use far more memory.

export const MAX_DEPTH = 256;

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** All but a quote, a backslash and the control characters. */
const PLAIN_TEXT = /[ !#-[\]-\uffff]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const [QUOTE, BACKSLASH, SPACE] = [0x22, 0x5c, 0x20];
/** `[` and `]` differ from these only in the bit 0x20, so `code | SPACE` matches both kinds. */
const [OPENING_BRACE, CLOSING_BRACE] = [0x7b, 0x7d];

/** What the `…End` functions return in place of an index. */
export const [MALFORMED, TOO_DEEP] = [-1, -2];

/** Where a match of the sticky `pattern` at `start` ends. */
export function matchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : MALFORMED;
}

export function skipSpace(text: string, start: number): number {
  let at = start;
  while (text[at] === " " || text[at] === "\n" || text[at] === "\t" || text[at] === "\r") at++;
  return at;
}

function stringEnd(text: string, start: number): number {
  for (let at = start + 1; at > 0; at = matchEnd(ESCAPE, text, at)) {
    at = matchEnd(PLAIN_TEXT, text, at);
    if (text.charCodeAt(at) === QUOTE) return at + 1;
  }
  return MALFORMED;
}

/** Validates the value at `start`, and returns where it ends. */
export function valueEnd(text: string, start: number, depth = 0): number {
  const first = text[start];
  if (first === '"') return stringEnd(text, start);
  if (first !== "{" && first !== "[") return matchEnd(SCALAR, text, start);
  if (depth >= MAX_DEPTH) return TOO_DEEP;
  const closer = first === "{" ? "}" : "]";
  let at = skipSpace(text, start + 1);
  if (text[at] === closer) return at + 1;
  for (;;) {
    if (first === "{") {
      const keyEnd = text[at] === '"' ? stringEnd(text, at) : MALFORMED;
      if (keyEnd < 0 || text[(at = skipSpace(text, keyEnd))] !== ":") return MALFORMED;
      at = skipSpace(text, at + 1);
    }
    const end = valueEnd(text, at, depth + 1);
    if (end < 0) return end;
    if (text[(at = skipSpace(text, end))] === closer) return at + 1;
    if (text[at] !== ",") return MALFORMED;
    at = skipSpace(text, at + 1);
  }
}

/** Where a value ends in JSON that is known to be valid: several times quicker than `valueEnd`. */
export function skipValue(json: string, start: number): number {
  return '"[{'.includes(json[start]!) ? skipLevels(json, start, 0) : matchEnd(SCALAR, json, start);
}

/** Given an item at `start`, returns where its enclosing list or object ends. */
export function skipRest(json: string, start: number): number {
  return skipLevels(json, start, 1);
}

function skipLevels(json: string, start: number, open: number): number {
  let [at, depth] = [start, open];
  do {
    const code = json.charCodeAt(at++);
    if (code === QUOTE) at = skipString(json, at);
    else if ((code | SPACE) === OPENING_BRACE) depth++;
    else if ((code | SPACE) === CLOSING_BRACE) depth--;
  } while (depth > 0);
  return at;
}

function skipString(json: string, inside: number): number {
  for (let quote = json.indexOf('"', inside); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

export function readString(literal: string): string {
  return literal.includes("\\") ? (JSON.parse(literal) as string) : literal.slice(1, -1);
}

/** Builds a copy of `text` from replacements that come in order. */
export class Rewrite {
  #joined = "";
  #parts: string[] = [];
  #copied = 0;
  /** How much longer the copy is than the text so far. */
  growth = 0;

  constructor(private readonly text: string) {}

  replace(start: number, end: number, replacement: string): void {
    this.#parts.push(this.text.slice(this.#copied, start), replacement);
    this.#copied = end;
    this.growth += replacement.length - (end - start);
    // Millions of small parts would take many times the memory of their text.
    if (this.#parts.length >= 8192) this.#joined += this.#parts.splice(0).join("");
  }

  toString(): string {
    return this.#joined + this.#parts.join("") + this.text.slice(this.#copied);
  }
}

/** Valid JSON as `JSON.stringify` would write it, but for numbers, which keep their spelling. */
export function compact(json: string): string {
  const rewrite = new Rewrite(json);
  for (let at = 0, end; at < json.length; at = Math.max(end, at + 1)) {
    end = json[at] === '"' ? skipValue(json, at) : skipSpace(json, at);
    if (end === at) continue;
    const token = json.slice(at, end);
    if (token[0] !== '"') rewrite.replace(at, end, "");
    else if (/\\[u/]/.test(token)) rewrite.replace(at, end, JSON.stringify(readString(token)));
  }
  return rewrite.toString();
}

/** The members of a valid, compact object, each value as JSON text. */
export function* members(json: string): Generator<[key: string, value: string]> {
  for (let at = 1; at < json.length - 1;) {
    const keyEnd = skipValue(json, at);
    const end = skipValue(json, keyEnd + 1);
    yield [readString(json.slice(at, keyEnd)), json.slice(keyEnd + 1, end)];
    at = end + 1;
  }
}

/** The elements of a valid, compact array, as JSON text. */
export function* elements(json: string): Generator<string> {
  for (let at = 1; at < json.length - 1;) {
    const end = skipValue(json, at);
    yield json.slice(at, end);
    at = end + 1;
  }
}

export function member(key: string, value: string): string {
  return `${JSON.stringify(key)}:${value}`;
}
