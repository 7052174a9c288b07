// `glob.match` as OPA's interpreter has it.
import { asArray, asString, fail } from "../operands.js";
import { compile, quoteMeta } from "../regex/pattern.js";
import { isAscii, toText } from "../value/utf8.js";
import type { Value } from "../value/value.js";

const TOKEN = /\*+|\[!?(?:\\.|[^\]\\])*\]?|\\?./gsu;
const PLAIN_ENDS = /^([^*?[\]{}\\]+)(\*+)([^*?[\]{}\\]+)$/;

export function globMatch(glob: Value, delimiters: Value, subject: Value): boolean {
  const [pattern, text] = [toText(asString(glob)), toText(asString(subject))];
  const marks = delimiters === null ? [] : asArray(delimiters).map((mark) => toText(asString(mark)));
  if (marks.some((mark) => [...mark].length !== 1)) fail("a delimiter is one character");
  if (delimiters !== null && marks.length === 0) marks.push(".");

  const tokens = pattern.match(TOKEN) ?? [];
  if (tokens.some((token) => token.startsWith("***"))) throw new Error("a glob has `***`: write `**`");
  // The interpreter lets the two ends of `a**a` overlap.
  const [, start, stars = "", end] = PLAIN_ENDS.exec(pattern) ?? [];
  if (start && end && (stars.length > 1 || marks.length === 0))
    return text.startsWith(start) && text.endsWith(end);
  if (tokens.some((token) => /^[?[]/.test(token)) && (text === "" || !isAscii(text)))
    throw new Error(
      "OPA's glob.match is unreliable for `?` and `[…]` on empty or non-ASCII text: use regex.match",
    );
  return compile(`(?s)^${translate(tokens, marks)}$`).test(text);
}

function translate(tokens: string[], marks: string[]): string {
  const one = marks.length > 0 ? `[^${marks.map(codePoint).join("")}]` : ".";
  let depth = 0;
  const parts = tokens.map((token) => {
    if (token[0] === "*") return token === "*" ? `${one}*` : ".*";
    if (token[0] === "[") return characterClass(token);
    if (token === "{") return (depth++, "(?:");
    if (token === "}" && depth > 0) return (depth--, ")");
    if (token === "," && depth > 0) return "|";
    return token === "?" ? one : quoteMeta(token.replace(/^\\/, ""));
  });
  return parts.join("") + ")".repeat(depth);
}

/** A class is one range, or else a list of characters. */
function characterClass(token: string): string {
  const [, not, members = ""] = /^\[(!?)(.+)\]$/su.exec(token) ?? fail("an unfinished class");
  const range = /^(.)-(.)$/su.exec(members)?.slice(1);
  if (!range && /^.-/su.test(members)) fail("a class has one range");
  const listed =
    range?.map(codePoint).join("-") ?? [...members.replace(/\\(.)/gsu, "$1")].map(codePoint).join("");
  return `[${not ? "^" : ""}${listed}]`;
}

function codePoint(character: string): string {
  return `\\x{${character.codePointAt(0)!.toString(16)}}`;
}
