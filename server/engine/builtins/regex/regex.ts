import type { Matcher, RE2JS } from "re2js";
import { bounded, joinBounded } from "../limits.js";
import { asInteger, asString, fail, type Family, onStrings } from "../operands.js";
import { fromText, toText } from "../value/utf8.js";
import { globsMatch } from "./globs.js";
import { compile, matches, quoteMeta } from "./pattern.js";

/** `$1`, `$name`, `${name}` or `$$` in a replacement. */
const REFERENCE = /(\$(?:\$|[\p{L}\p{Nd}_]+|\{[\p{L}\p{Nd}_]+\}))/u;

export const regex = {
  "regex.find_n": (pattern, text, limit) =>
    find(compile(toText(asString(pattern))), toText(asString(text)), Number(asInteger(limit))).map(fromText),
  "regex.split": onStrings((pattern, text) => split(toText(pattern), toText(text)).map(fromText)),
  "regex.replace": onStrings((text, pattern, replacement) =>
    fromText(replace(compile(toText(pattern)), toText(text), toText(replacement))),
  ),
  "regex.template_match": onStrings((template, text, open, close) =>
    compile(templatePattern(template, open, close)).test(toText(text)),
  ),
  "regex.globs_match": onStrings((a, b) => globsMatch(toText(a), toText(b))),
} satisfies Family;

function find(pattern: RE2JS, text: string, limit: number): string[] {
  const found = [];
  for (const match of matches(pattern, text)) {
    if (found.length === limit) break;
    found.push(text.slice(match.start(), match.end()));
  }
  return found;
}

function split(pattern: string, text: string): string[] {
  const parts = [];
  let [start, end] = [0, 0];
  for (const match of matches(compile(pattern), text)) {
    if (match.end() > 0) parts.push(text.slice(end, match.start()));
    [start, end] = [match.start(), match.end()];
  }
  if (text === "") return pattern === "" ? [] : [""];
  return start < text.length ? [...parts, text.slice(end)] : parts;
}

function replace(pattern: RE2JS, text: string, replacement: string): string {
  const pieces = replacement.split(REFERENCE);
  let output = "";
  let end = 0;
  for (const match of matches(pattern, text)) {
    const filled = joinBounded(pieces.entries(), ([i, piece]) =>
      i % 2 === 0 ? piece : resolve(piece, pattern, match),
    );
    output = bounded(output + text.slice(end, match.start()) + filled);
    end = match.end();
  }
  return output + text.slice(end);
}

/** A group that doesn't exist is empty. */
function resolve(reference: string, pattern: RE2JS, match: Matcher): string {
  if (reference === "$$") return "$";
  const name = reference.replace(/[${}]/g, "");
  const group = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : pattern.namedGroups()[name];
  return typeof group === "number" && group <= pattern.groupCount() ? (match.group(group) ?? "") : "";
}

/** The template is literal text but for what stands between its outermost delimiters. */
function templatePattern(template: string, open: string, close: string): string {
  if (open.length !== 1 || close.length !== 1) fail("a delimiter is one byte");
  let pattern = "";
  let start = 0;
  let depth = 0;
  const upTo = (end: number): string => toText(template.slice(start, end));
  for (let i = 0; i < template.length && depth >= 0; i++) {
    if (template[i] === open) {
      if (depth++ > 0) continue;
      pattern += quoteMeta(upTo(i));
      start = i + 1;
    } else if (template[i] === close && --depth === 0) {
      // Each part must be a pattern by itself.
      compile(`^${upTo(i)}$`);
      pattern += `(${upTo(i)})`;
      start = i + 1;
    }
  }
  return depth === 0 ? `^${pattern}${quoteMeta(upTo(template.length))}$` : fail("unbalanced delimiters");
}
