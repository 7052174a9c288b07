// Classified fields in text that only resembles JSON: set in prose, cut off, or written with single quotes.
import { matchEnd } from "../json/text.js";
import { closingQuote, eachMatch, endOf, type Finder, literalPattern } from "./secrets/span.js";

export const FIELD_KIND = "field";

const SCALAR = /[^,}\]\r\n]*/y;

export function fieldFinder(names: readonly string[]): Finder {
  const key = new RegExp(String.raw`(["'])(?:${literalPattern(names)})\1\s{0,200}:\s*`, "gi");
  return (text, report) =>
    eachMatch(key, text, (match) => {
      const start = endOf(match);
      const isQuoted = text[start] === '"' || text[start] === "'";
      const end = isQuoted ? closingQuote(text, start) : unquotedEnd(text, start);
      if (isQuoted) report({ start: start + 1, end, kind: FIELD_KIND });
      else if (end > start) report({ start, end, kind: FIELD_KIND, quote: match[1] });
      return end;
    });
}

/** A list or an object that is never closed runs to the end of the text. */
function unquotedEnd(text: string, start: number): number {
  if (text[start] !== "{" && text[start] !== "[") return matchEnd(SCALAR, text, start);
  for (let at = start, depth = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"' || char === "'") at = closingQuote(text, at);
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}
