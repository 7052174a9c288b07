// The secrets that a bundle names.
import { RE2JS } from "re2js";
import { OctroiError } from "../../errors.js";
import type { SecretRules } from "../rules.js";
import type { Finder } from "./span.js";

const MAX_COMPILED = 256;
const compiled = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  if (compiled.size >= MAX_COMPILED && !compiled.has(pattern)) compiled.clear();
  if (!compiled.has(pattern)) compiled.set(pattern, RE2JS.compile(pattern));
  return compiled.get(pattern)!;
}

// One match takes linear time, but `a.*b|EMP` reads to the end of the text for each of its matches.
// So a pattern has an allowance for each result, many times what one reading takes.
const ALLOWANCE_MS = 2000;
const ALLOWANCE_MS_PER_CHAR = 0.01;

/** Whether the pattern can read far past where its match ends. */
export function isOpenEnded(pattern: string): boolean {
  return /[*+]|(?:,|\d{3})\}/.test(pattern);
}

export function patternFinder({ name, pattern }: SecretRules["patterns"][number]): Finder {
  const expression = compile(pattern);
  let leftMs = ALLOWANCE_MS;
  return (text, report) => {
    const deadline = performance.now() + leftMs + text.length * ALLOWANCE_MS_PER_CHAR;
    for (const matcher = expression.matcher(text); matcher.find();) {
      const [start, end] = [matcher.start(), matcher.end()];
      if (end > start) report({ start, end, kind: name });
      if (performance.now() > deadline) {
        throw new OctroiError("too_large", `The pattern ${name} takes too long on this result.`);
      }
    }
    leftMs = deadline - performance.now();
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
