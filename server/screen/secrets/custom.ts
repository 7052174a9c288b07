// The secrets that a bundle names.
import { RE2JS } from "re2js";
import type { SecretRules } from "../rules.js";
import type { Finder } from "./span.js";

const MAX_COMPILED = 256;
const compiled = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  if (compiled.size >= MAX_COMPILED && !compiled.has(pattern)) compiled.clear();
  if (!compiled.has(pattern)) compiled.set(pattern, RE2JS.compile(pattern));
  return compiled.get(pattern)!;
}

export function patternFinder({ name, pattern }: SecretRules["patterns"][number]): Finder {
  const expression = compile(pattern);
  return (text, report) => {
    for (const matcher = expression.matcher(text); matcher.find();) {
      const [start, end] = [matcher.start(), matcher.end()];
      if (end > start) report({ start, end, kind: name });
    }
  };
}

export function canaryFinder(canaries: readonly string[]): Finder {
  const planted = canaries.filter(Boolean);
  return (text, report) => {
    for (const canary of planted) {
      for (
        let start = text.indexOf(canary);
        start >= 0;
        start = text.indexOf(canary, start + canary.length)
      ) {
        report({ start, end: start + canary.length, kind: "canary" });
      }
    }
  };
}
