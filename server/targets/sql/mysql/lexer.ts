// Splits MySQL text into tokens. It accepts only text that MySQL and MariaDB split in the same way, whatever their
// `sql_mode`, and refuses the rest by name.
import { InvalidTarget } from "../../target.js";

/** `at` counts characters from 0. */
export type Token = { at: number } & (
  | { kind: "word"; text: string; keyword: string }
  /** A name with backticks or dots, which is never a keyword. */
  | { kind: "name"; parts: string[] }
  /** A string, a number or `?`, as written. */
  | { kind: "value"; text: string }
  | { kind: "symbol"; keyword: string }
  /** What stands between a pair of parentheses. */
  | { kind: "group"; tokens: Token[] }
);

const MAX_DEPTH = 100;

const WORD_CHARACTER = String.raw`[\w$\p{L}\p{M}\p{N}]`;
const BACKTICKED = "`(?:[^`\\\\]|``)+`(?!`)";
const PART = `(?:(?![\\d$])${WORD_CHARACTER}+|${BACKTICKED})`;
const EACH_PART = new RegExp(`${PART}|\\*`, "gu");
/** Right after a word, `.5` is part of a name. */
const NUMBER = String.raw`0x[\da-fA-F]+|0b[01]+|(?:\d+(?:\.\d+)?|(?<!${WORD_CHARACTER})\.\d+)(?:[eE][+-]?\d+)?`;
/** A backslash may not stand before the closing quote, because NO_BACKSLASH_ESCAPES would end the string there. */
const stringIn = (quote: string) =>
  String.raw`${quote}(?:[^${quote}\\]|\\[^${quote}]|${quote}${quote})*${quote}(?!${quote})`;

const PATTERNS = {
  blank: /[ \t\r\n]+|(?:#|--(?=[ \t\r\n]|$))[^\r\n]*(?=\r?\n|$)|\/\*(?![!+]|[a-zA-Z]!)(?:(?!\/\*)[^])*?\*\//y,
  value: new RegExp(`(?:${NUMBER}|\\?)(?!${WORD_CHARACTER}|[.?])|${stringIn("'")}|${stringIn('"')}`, "uy"),
  name: new RegExp(`${PART}(?:\\.${PART})*(?:\\.\\*)?`, "uy"),
  symbol: /-(?!-)|\/(?!\*)|[+*%=<>!&|^~,;()]/y,
};

/** Why the text at a position is no token. The first match applies. */
const FAULTS: readonly (readonly [RegExp, string])[] = [
  [/^\/\*(?:[!+]|[a-z]!)/i, "has an executable comment or an optimizer hint"],
  [/^\/\*/, "has a comment that is nested or not closed"],
  [/^--\S/, "has -- with no space after it"],
  [/^(?:--|#)/, "has a comment that does not start with a plain space or end with a line feed"],
  [/^['"]/, "has a string that is not closed, or a backslash before its quote; double the quote instead"],
  [/^`/, "has a name that is empty, not closed or holds a backslash"],
  [/^\.?\d/, "has a malformed number, or a name that needs backticks"],
  [/^\./, "has a dot that does not directly join two names"],
  [/^@/, "uses a variable"],
  [/^/, "has a character that is supported only within quotes"],
];

/** Reserved words that lead to a table. Before a dot, the servers read them now as a keyword and now as a name. */
const LEADING_TO_TABLES = /^(?:select|from|join|straight_join|table|into|update|using|for)\./i;

export function refuseAt(at: number, fault: string): never {
  throw new InvalidTarget(`is outside the supported MySQL: it ${fault} (character ${at + 1})`);
}

export function tokenize(text: string): Token[] {
  const open: Token[][] = [[]];
  for (let at = 0; at < text.length;) {
    const [kind, match] = matchAt(text, at);
    const tokens = open.at(-1)!;
    if (kind === "value") tokens.push({ kind, text: match, at });
    else if (kind === "name") tokens.push(nameToken(match, at));
    else if (match === "(") {
      if (open.push([]) > MAX_DEPTH + 1) refuseAt(at, `is nested more than ${MAX_DEPTH} deep`);
      tokens.push({ kind: "group", tokens: open.at(-1)!, at });
    } else if (match === ")") {
      if (open.length === 1) refuseAt(at, "closes a parenthesis that is not open");
      open.pop();
    } else if (kind === "symbol") tokens.push({ kind, keyword: match, at });
    at += match.length;
  }
  if (open.length > 1) refuseAt(open.at(-2)!.at(-1)!.at, "leaves a parenthesis open");
  return open[0]!;
}

function matchAt(text: string, at: number): [kind: keyof typeof PATTERNS, match: string] {
  for (const kind of ["blank", "value", "name", "symbol"] as const) {
    PATTERNS[kind].lastIndex = at;
    const match = PATTERNS[kind].exec(text);
    if (match) return [kind, match[0]];
  }
  return refuseAt(at, FAULTS.find(([start]) => start.test(text.slice(at, at + 4)))![1]);
}

function nameToken(text: string, at: number): Token {
  const parts = text.match(EACH_PART)!;
  if (LEADING_TO_TABLES.test(text) || parts.some(splitsInLatin1))
    refuseAt(at, "has a name that needs backticks");
  if (parts.length === 1 && !text.startsWith("`")) {
    // Only ASCII is folded: in upper case, `ſet` would pass for SET.
    return { kind: "word", text, keyword: text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()), at };
  }
  const unquoted = parts.map((part) =>
    part.startsWith("`") ? part.slice(1, -1).replaceAll("``", "`") : part,
  );
  return { kind: "name", parts: unquoted, at };
}

/** A connection left in latin1 reads the last byte of `à` as a space, which would make a keyword of `àfrom`. */
function splitsInLatin1(part: string): boolean {
  return /^[^`].*?\xa0[\w$]/s.test(Buffer.from(part).toString("latin1"));
}
