// A schema's `pattern` is written for JavaScript and runs on RE2, in linear time.
import { RE2JS } from "re2js";

export interface Pattern {
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

/** An escape, a whole class, the opening of a look-ahead, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?[=!]|./gsu;
const SPACES = String.raw`\t-\r\ufeff\p{Z}`;
const OTHER_THAN_SPACES = String.raw`\0-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}`;
/** To RE2 these would mean something else: its dot takes a carriage return, and its spaces are ASCII. */
const CLASSES: ReadonlyMap<string, string> = new Map([
  [".", String.raw`^\n\r\u2028\u2029`],
  ["\\s", SPACES],
  ["\\S", OTHER_THAN_SPACES],
]);

/** Throws if RE2 can't run it. */
export function linearPattern(source: string): Pattern {
  const tokens = (source.match(TOKEN) ?? []).map(withJavaScriptClasses);
  const conditions = splitLookAheads(tokens).map(({ part, wanted }) => ({
    compiled: RE2JS.compile(RE2JS.translateRegExp(part), RE2JS.LOOKBEHINDS),
    wanted,
  }));
  return {
    test: (text) => conditions.every(({ compiled, wanted }) => compiled.test(text) === wanted),
    toString: () => source,
  };
}

function withJavaScriptClasses(token: string): string {
  if (CLASSES.has(token)) return `[${CLASSES.get(token)}]`;
  return token.replace(/\\./gsu, (escape) => CLASSES.get(escape) ?? escape);
}

/** RE2 has no look-ahead, but `^(?=a)(?!b)c` says no more than `^a`, not `^b`, and `^c`. */
function splitLookAheads(tokens: string[]): { part: string; wanted: boolean }[] {
  const [anchor, opening] = tokens;
  if (anchor !== "^" || (opening !== "(?=" && opening !== "(?!") || outermost(tokens, "|") >= 0) {
    return [{ part: tokens.join(""), wanted: true }];
  }
  const end = outermost(tokens, ")");
  if (end < 0) throw new SyntaxError("missing closing )");
  return [
    { part: `^(?:${tokens.slice(2, end).join("")})`, wanted: opening === "(?=" },
    ...splitLookAheads(["^", ...tokens.slice(end + 1)]),
  ];
}

/** Where `wanted` first stands with no group left open, or -1. */
function outermost(tokens: string[], wanted: string): number {
  let depth = 0;
  return tokens.findIndex((token) => {
    if (token.startsWith("(")) depth += 1;
    if (token === ")") depth -= 1;
    return depth === 0 && token === wanted;
  });
}
