import { asArray, asString, asStrings, fail, type Family, onStrings } from "../operands.js";
import { runes, toText } from "../value/utf8.js";
import { number, type Value } from "../value/value.js";
import { sprintf } from "./sprintf.js";

export const strings = {
  sprintf: (format, values) => sprintf(asString(format), asArray(values)),
  indexof_n: onStrings((haystack, needle) => indexes(toText(haystack), toText(needle))),
  "strings.any_prefix_match": (search, base) => anyPrefix(asStrings(search), asStrings(base)),
  "strings.any_suffix_match": (search, base) =>
    anyPrefix(asStrings(search).map(reverse), asStrings(base).map(reverse)),
  "strings.count": onStrings((search, part) =>
    number(part === "" ? runes(search).length + 1 : search.split(part).length - 1),
  ),
  "glob.quote_meta": onStrings((pattern) => pattern.replace(/[*?\\[\]{}]/g, "\\$&")),
} satisfies Family;

/** Counted in characters, overlapping ones included. */
function indexes(haystack: string, needle: string): Value[] {
  if (needle === "") fail("nothing to search for");
  const found = [];
  let characters = 0;
  for (let last = 0, at = -1; (at = haystack.indexOf(needle, at + 1)) >= 0; last = at) {
    characters += [...haystack.slice(last, at)].length;
    found.push(number(characters));
  }
  return found;
}

/** Once sorted together, a prefix of any text is a prefix of the first text that follows it. */
function anyPrefix(texts: string[], prefixes: string[]): boolean {
  const sorted = texts.toSorted();
  let next = 0;
  return prefixes.toSorted().some((prefix) => {
    while (next < sorted.length && sorted[next]! < prefix) next++;
    return sorted[next]?.startsWith(prefix);
  });
}

function reverse(bytes: string): string {
  return [...toText(bytes)].reverse().join("");
}
