import { createRequire } from "node:module";
import type { Matcher, RE2JS } from "re2js";
import { cached } from "../cache.js";
import { fail } from "../operands.js";

const require = createRequire(import.meta.url);

/** Loaded on first use: most policies need only the matching that is compiled into their module. */
function library(): typeof import("re2js") {
  return require("re2js") as typeof import("re2js");
}

export const compile = cached(100, (pattern): RE2JS => {
  const { RE2JS, RE2JSSyntaxException } = library();
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    // Go lets two groups share a name. Calling that pattern invalid could silence a rule that denies.
    if (error instanceof RE2JSSyntaxException && !error.message.includes("duplicate")) fail(error.message);
    throw error;
  }
});

export function quoteMeta(text: string): string {
  return library().RE2JS.quote(text);
}

/** One matcher, at each match in turn. As in Go, an empty match right after another match doesn't count. */
export function* matches(pattern: RE2JS, text: string): Generator<Matcher> {
  const matcher = pattern.matcher(text);
  for (let from = 0, previousEnd = -1; from <= text.length && matcher.find(from);) {
    const end = matcher.end();
    if (end !== previousEnd) yield matcher;
    from = end > from ? end : from + ((text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1);
    previousEnd = end;
  }
}
