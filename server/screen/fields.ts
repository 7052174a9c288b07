// Classified fields in text that is not JSON: tables, lines of YAML, and JSON that is set in prose or cut off.
import { matchEnd } from "../json/text.js";
import { closingQuote, eachMatch, endOf, type Finder, literalPattern } from "./secrets/span.js";
import { snakeCase } from "./secrets/names.js";
import { tableFinder } from "./tables.js";

export const FIELD_KIND = "field";

const SCALAR = /[^,}\]\r\n]*/y;

export function fieldFinder(names: readonly string[]): Finder {
  const finders = [quotedKeyFinder(names), lineFinder(names), columnFinder(names)];
  return (text, report) => finders.forEach((find) => find(text, report));
}

/** A heading may be `Reporter Phone` or `u.reporter_phone`. */
function columnFinder(names: readonly string[]): Finder {
  const plain = (name: string): string => snakeCase(name).replaceAll("_", "") || name.toLowerCase();
  const wanted = new Set(names.map(plain));
  const hint = literalPattern(names.map((name) => snakeCase(name).split("_")[0] || name));
  return tableFinder(hint, (header) =>
    wanted.has(plain(header.replace(/^\w+\./, "")))
      ? (cell) => ({ start: 0, end: cell.length, kind: FIELD_KIND })
      : undefined,
  );
}

/** `name: value` as a line of its own, as in YAML and in MySQL's vertical output. */
function lineFinder(names: readonly string[]): Finder {
  const line = new RegExp(
    String.raw`^[ \t\d→-]{0,200}(?:${literalPattern(names)})(?:: +| ?= ?)(\S.*)`,
    "dgim",
  );
  return (text, report) =>
    eachMatch(line, text, (match) =>
      report({ start: match.indices![1]![0], end: endOf(match), kind: FIELD_KIND }),
    );
}

function quotedKeyFinder(names: readonly string[]): Finder {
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
