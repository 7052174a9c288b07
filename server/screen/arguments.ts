// Masks the secrets in a call for those who read it later. They must still see all that the call does.
import { createHmac, randomBytes } from "node:crypto";
import { recordedMaskOf } from "./marks.js";
import { maskJson } from "./mask-text.js";
import { maskings, redactionsOf } from "./masking.js";
import type { ArgumentRules, MaskedArguments } from "./rules.js";
import { looksGenerated } from "./secrets/generated.js";
import type { Span } from "./secrets/span.js";

const DIGEST_LENGTH = 24;

/** A substitution, or the start of another command. `; name=` goes on a cookie or a connection string. */
const CODE = /[$<>]\(|[$#]\{|`|(?:;|&|\|)[ \t](?![\w.-]{1,64}=)/g;
const END_OF_WORD = /[\s"'`\\;|&<>()]|\$[({]|$/;
const LONG_WORD = /[\w+/=.-]{16}[\w+/=.-]*/g;

/** A variable whose value is run: as a command, by `eval` or `sh -c`, or through a pipe into a shell. */
const RUN_VARIABLE =
  /(?:^|[;&|(\n`]|\b(?:then|do|else|exec|sudo|env)\s|\b(?:eval|sh -\w{0,8}c)\s[^;\n$]{0,200})\s{0,80}"?\$\{?(\w+)|\$\{?(\w+)(?=[^;\n]{0,200}\|\s{0,8}(?:ba|z|da)?sh\b)/g;

export function maskArguments(
  json: string,
  rules: ArgumentRules,
  digestKey: Uint8Array,
): MaskedArguments | undefined {
  const { level, targetWords } = rules;
  const masks: string[] = [];
  let prefix: string | undefined;
  let searched: { text: string; runs: Set<string | undefined> } | undefined;

  function isRun(text: string, { start }: Span): boolean {
    if (searched?.text !== text)
      searched = { text, runs: new Set(Array.from(text.matchAll(RUN_VARIABLE), (use) => use[1] ?? use[2])) };
    return searched.runs.has(/\b(\w+)=["']?$/.exec(text.slice(Math.max(start - 130, 0), start))?.[1]);
  }

  function standIn(secret: string, kind: string): string {
    if (secret === "" || targetWords?.has(wordsOf(secret).at(-1)!)) return secret;
    // A result's digest has the same key, and is of JSON, which never starts this way.
    const digest = createHmac("sha256", digestKey).update(`secret:${secret}`).digest("hex");
    const index = masks.push(recordedMaskOf(kind, secret.length, digest.slice(0, DIGEST_LENGTH))) - 1;
    // It is random so that no call can hold it, and in lower case so that parsers leave it as it is.
    return `${(prefix ??= `m${randomBytes(8).toString("hex")}`)}${index}m`;
  }

  function replace(text: string, span: Span): string {
    const found = text.slice(span.start, span.end);
    const end = isRun(text, span) ? 0 : targetWords ? found.search(END_OF_WORD) : literalLength(text, span);
    const rest = found
      .slice(end)
      .replace(LONG_WORD, (word) => (looksGenerated(word) ? standIn(word, span.kind) : word));
    return standIn(found.slice(0, end), span.kind) + rest;
  }

  const masking = maskings(rules)[level];
  [masking.inNumbers, masking.replace] = [true, replace];
  const masked = maskJson(json, masking);
  if (masking.counts.size === 0) return undefined;
  return {
    json: masked,
    standIn: new RegExp(`${prefix}(\\d+)m`, "g"),
    masks,
    redactions: redactionsOf(masking),
  };
}

/** How much of a span comes before any text that could run. A backtick that nothing closes runs nothing. */
function literalLength(text: string, { start, end }: Span): number {
  for (const { 0: opening, index } of text.slice(start, end).matchAll(CODE))
    if (opening !== "`" || text.includes("`", start + index + 1)) return index;
  return end - start;
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [text];
}

/** Puts each mask in place of its stand-in. */
export function withMasks(json: string, { standIn, masks }: MaskedArguments): string {
  return json.replace(standIn, (_, index: string) => masks[Number(index)]!);
}
