// What to mask, and the count of what was.
import { OctroiError } from "../errors.js";
import { findThroughEscapes } from "./escapes.js";
import { fieldFinder } from "./fields.js";
import { Rewrite } from "../json/text.js";
import { maskOf } from "./marks.js";
import { quotedRowFinder } from "./quoted-rows.js";
import { NO_RULES, type Redaction, type SecretRules } from "./rules.js";
import { base64Finder } from "./secrets/base64.js";
import { BY_SHAPE, findBuiltIn, hasHint } from "./secrets/built-in.js";
import { canaryFinder, patternFinder } from "./secrets/custom.js";
import { findPasswords } from "./secrets/passwords.js";
import { findPrivateKeys } from "./secrets/private-keys.js";
import type { Finder, Span } from "./secrets/span.js";
import { findProviderTokens } from "./secrets/tokens.js";

export interface Masking {
  find: Finder;
  /** They find all that `find` can where there is no hint, also inside JSON. Absent if a bundle's settings add more. */
  byShape?: readonly Finder[];
  /** The names of classified fields, in lower case. */
  fields: ReadonlySet<string>;
  /** Whether a member's name can make its value a secret. */
  byName: boolean;
  /** Whether a number may become a mask, which a schema or the protocol would not survive. */
  inNumbers: boolean;
  /** Masks so far, by kind. */
  counts: Map<string, number>;
  /** The cap. Items that come after this much of their list or object can't be shown, and are left out. */
  room: number;
  /** What goes in place of a span, if not the plain mask. */
  replace?: (text: string, span: Span) => string;
  /** Counts the canaries in a text that is left out. */
  countCanaries(text: string): void;
}

/** The cap may skip a member or a content block to fit a later one, so each is sure to use only this much room. */
export function leastRoomFor(length: number): number {
  return Math.min(length, 16);
}

const MAX_MASKS = 1_000_000;

function findersOf({ canaries, patterns }: SecretRules) {
  const findCanaries = canaryFinder(canaries);
  // Cursors and source maps are base64 too, so a name alone does not make decoded text a secret.
  const findEncoded = base64Finder([findCanaries, findPrivateKeys, findProviderTokens, findPasswords]);
  const all = [findCanaries, ...patterns.map(patternFinder), findBuiltIn, findEncoded];
  const findEncodedCanaries: Finder = (text, report) =>
    findEncoded(text, (span) => span.kind === "canary" && report(span));
  return {
    all,
    byShape: [findCanaries, ...BY_SHAPE, findEncoded],
    ofCanaries: findThroughEscapes([findCanaries, findEncodedCanaries]),
    ofSecrets: findThroughEscapes(all),
  };
}

/** Making the finders costs more than searching a small text. A pattern's can't be kept, since it has an allowance. */
const byCanaries = new WeakMap<object, ReturnType<typeof findersOf>>();
const NO_FIELDS = new Set<string>();

/** Three levels of masking that share their counts. */
export function maskings(
  rules: SecretRules,
  fields: readonly string[] = [],
  room = Infinity,
): Record<"canaries" | "secrets" | "everything", Masking> {
  const isKept = rules.patterns.length === 0;
  const key = (rules.canaries.length > 0 ? rules : NO_RULES).canaries;
  const finders = (isKept && byCanaries.get(key)) || findersOf(rules);
  if (isKept) byCanaries.set(key, finders);
  const counts = new Map<string, number>();
  const countCanaries = (text: string) => void (rules.canaries.length > 0 && maskSpans(text, canaries));
  const level = (find: Finder, byName: boolean, inNumbers = false, fields = NO_FIELDS): Masking => ({
    find,
    byShape:
      isKept && (find === finders.ofCanaries || find === finders.ofSecrets) ? finders.byShape : undefined,
    fields,
    byName,
    inNumbers,
    counts,
    room,
    countCanaries,
    replace: undefined,
  });
  const canaries = level(finders.ofCanaries, false);
  const names = fields.length > 0 ? new Set(fields.map((field) => field.toLowerCase())) : undefined;
  const ofFields = names ? [fieldFinder(fields)] : [];
  if (rules.columns?.length) ofFields.push(quotedRowFinder(rules.columns));
  const findAll = ofFields.length > 0 ? findThroughEscapes([...ofFields, ...finders.all]) : finders.ofSecrets;
  return { canaries, secrets: level(finders.ofSecrets, true), everything: level(findAll, true, true, names) };
}

export function redactionsOf({ counts }: Masking): Redaction[] {
  return Array.from(counts, ([kind, count]) => ({ kind, count }));
}

const MAX_SKIMMED_LENGTH = 4096;

/** True if one look at a short JSON text shows that it has nothing to mask. That saves searching each of its values. */
export function isPlainlyClean(json: string, { byShape, room }: Masking): boolean {
  if (!byShape || json.length > Math.min(room, MAX_SKIMMED_LENGTH) || /[\\%]/.test(json) || hasHint(json))
    return false;
  let isClean = true;
  for (const find of byShape) find(json, () => (isClean = false));
  return isClean;
}

/** Masks the given spans and those that can be found. */
export function maskSpans(text: string, masking: Masking, ...spans: Span[]): string {
  masking.find(text, (span) => checkCount(spans.push(span)));
  return applySpans(text, spans, masking);
}

/** A mask is longer than most of what it hides, so their number is what bounds memory. */
function checkCount(masks: number): number {
  if (masks <= MAX_MASKS) return masks;
  throw new OctroiError("too_large", `The result has more than ${MAX_MASKS} places to mask.`);
}

/** Spans that overlap become one mask, named after the first. A canary is counted even under another mask. */
function applySpans(text: string, spans: Span[], { counts, replace }: Masking): string {
  if (spans.length === 0) return text;
  const count = (kind: string) => counts.set(kind, checkCount((counts.get(kind) ?? 0) + 1));
  const rewrite = new Rewrite(text);
  spans.sort((a, b) => a.start - b.start);
  for (let index = 0; index < spans.length;) {
    const { start, kind, quote = "" } = spans[index]!;
    let { end } = spans[index]!;
    let hidesCanary = false;
    while (++index < spans.length && spans[index]!.start < end) {
      end = Math.max(end, spans[index]!.end);
      hidesCanary ||= spans[index]!.kind === "canary";
    }
    count(kind);
    if (hidesCanary && kind !== "canary") count("canary");
    // The model is not told that it has found a canary.
    const shown = kind === "canary" ? "credential" : kind;
    rewrite.replace(
      start,
      end,
      quote + (replace?.(text, { start, end, kind: shown }) ?? maskOf(shown)) + quote,
    );
  }
  return rewrite.toString();
}
