// Masks secrets and classified fields in a text, and in the JSON that a text may be.
import { findSpans } from "./escapes.js";
import { FIELD_KIND, fieldFinder } from "./fields.js";
import { readString, Rewrite, skipSpace, stringEnd, valueEnd } from "./json-text.js";
import type { SecretRules } from "./rules.js";
import { findAssignments } from "./secrets/assignments.js";
import { canaryFinder, patternFinder } from "./secrets/custom.js";
import type { Finder, Span } from "./secrets/span.js";
import {
  findBearerTokens,
  findJwts,
  findPrivateKeys,
  findProviderTokens,
  findUrlPasswords,
} from "./secrets/tokens.js";
import { classifyName, kindOf, type NameClass, secretStart } from "./secrets/values.js";

/** What to mask, and the count of what was, by kind. */
export interface Masking {
  finders: readonly Finder[];
  /** In lower case. */
  fields: ReadonlySet<string>;
  /** Whether a member's name can make its value a secret. */
  byName: boolean;
  counts: Map<string, number>;
}

const BUILT_IN = [
  findPrivateKeys,
  findProviderTokens,
  findJwts,
  findUrlPasswords,
  findBearerTokens,
  findAssignments,
];
const SHORTEST_SECRET = "pwd=x".length;
/** JSON in a string in JSON is followed this far, and then read as text. */
const MAX_LAYERS = 8;

const findBuiltIn: Finder = (text, spans) => {
  if (text.length >= SHORTEST_SECRET) for (const find of BUILT_IN) find(text, spans);
};

/** Three strengths of masking that share their counts. */
export function maskings(
  rules: SecretRules,
  fields: readonly string[] = [],
): Record<"canaries" | "secrets" | "everything", Masking> {
  const canaries: Masking = {
    finders: [canaryFinder(rules.canaries)],
    fields: new Set(),
    byName: false,
    counts: new Map(),
  };
  const finders = [...canaries.finders, ...rules.patterns.map(patternFinder), findBuiltIn];
  const secrets = { ...canaries, finders, byName: true };
  const everything = {
    ...secrets,
    finders: fields.length > 0 ? [fieldFinder(fields), ...finders] : finders,
    fields: new Set(fields.map((field) => field.toLowerCase())),
  };
  return { canaries, secrets, everything };
}

function count({ counts }: Masking, kind: string): void {
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
}

export function maskText(text: string, masking: Masking, layer = 0): string {
  if (layer < MAX_LAYERS && isJsonText(text)) return maskJson(text, masking, "", layer + 1);
  return applySpans(text, findSpans(text, masking.finders), masking);
}

/** One list, object or string, or several in a row, as in JSON Lines. */
function isJsonText(text: string): boolean {
  let at = skipSpace(text, 0);
  do {
    if (text[at] !== "{" && text[at] !== "[" && text[at] !== '"') return false;
    at = valueEnd(text, at);
  } while (at > 0 && (at = skipSpace(text, at)) < text.length);
  return at > 0;
}

/** Spans that overlap become one mask, named after the first. A canary is counted even under another mask. */
function applySpans(text: string, spans: Span[], masking: Masking): string {
  if (spans.length === 0) return text;
  spans.sort((a, b) => a.start - b.start);
  const rewrite = new Rewrite(text);
  for (let index = 0; index < spans.length;) {
    const { start, kind, quote = "" } = spans[index]!;
    let { end } = spans[index]!;
    let hidesCanary = false;
    while (++index < spans.length && spans[index]!.start < end) {
      end = Math.max(end, spans[index]!.end);
      hidesCanary ||= spans[index]!.kind === "canary";
    }
    count(masking, kind);
    if (hidesCanary && kind !== "canary") count(masking, "canary");
    // The model is not told that it has found a canary.
    rewrite.replace(start, end, `${quote}[REDACTED:${kind === "canary" ? "credential" : kind}]${quote}`);
  }
  return rewrite.toString();
}

/** Members that hold a value on behalf of their object, as in `"password": {"default": …}`. */
const VALUE_KEYS = /^(?:value|default|const|examples?)$/i;
/** Members that name the `value` beside them, as in `{"name": "DB_PASSWORD", "value": …}`. */
const NAME_KEYS = /^(?:name|key)$/i;
/** Members of a JSON Schema that map a property's name to other names. */
const NAME_MAPS = /^(?:dependentRequired|dependencies)$/;

/** Masks valid JSON, the value of a member named `rootKey`. What is not masked keeps its spelling and layout. */
export function maskJson(json: string, masking: Masking, rootKey = "", layer = 0): string {
  const rewrite = new Rewrite(json);

  function visitMember(start: number, key: string, nameClass?: NameClass): number {
    if (masking.fields.size === 0 || !masking.fields.has(key.toLowerCase()))
      return visit(start, key, nameClass);
    const end = valueEnd(json, start);
    const value = json.slice(start, end);
    const hidden = findSpans(value, masking.finders).filter(({ kind }) => kind === "canary");
    const whole = { start: 0, end: value.length, kind: FIELD_KIND, quote: '"' };
    rewrite.replace(start, end, applySpans(value, [whole, ...hidden], masking));
    return end;
  }

  function visit(start: number, key: string, nameClass?: NameClass): number {
    if (json[start] === "{") return visitObject(start, key, nameClass);
    if (json[start] !== "[") return visitScalar(start, nameClass);
    let at = skipSpace(json, start + 1);
    while (json[at] !== "]") at = nextItem(visit(at, key, nameClass));
    return at + 1;
  }

  function visitObject(start: number, ownKey: string, inherited?: NameClass): number {
    const byName = masking.byName && !NAME_MAPS.test(ownKey);
    let at = skipSpace(json, start + 1);
    while (json[at] !== "}") {
      const keyEnd = visitScalar(at);
      const key = readString(json.slice(at, keyEnd));
      const valueStart = skipSpace(json, skipSpace(json, keyEnd) + 1);
      const nameClass = !byName
        ? undefined
        : inherited && VALUE_KEYS.test(key)
          ? inherited
          : classifyName(key);
      const end = visitMember(valueStart, key, nameClass);
      if (json[valueStart] === '"' && NAME_KEYS.test(key))
        inherited ??= classifyName(json.slice(valueStart + 1, end - 1));
      at = nextItem(end);
    }
    return at + 1;
  }

  function visitScalar(start: number, nameClass?: NameClass): number {
    const isString = json[start] === '"';
    const end = isString ? stringEnd(json, start) : valueEnd(json, start);
    const text = isString ? readString(json.slice(start, end)) : json.slice(start, end);
    // A short number under a name like `secret` is a flag or a count.
    const secretAt = nameClass && (isString || text.length > 3) ? secretStart(nameClass, text) : undefined;
    const masked =
      nameClass && secretAt !== undefined
        ? applySpans(
            text,
            [
              ...findSpans(text, masking.finders),
              { start: secretAt, end: text.length, kind: kindOf(nameClass) },
            ],
            masking,
          )
        : maskText(text, masking, layer);
    if (masked !== text) rewrite.replace(start, end, JSON.stringify(masked));
    return end;
  }

  function nextItem(end: number): number {
    const at = skipSpace(json, end);
    return json[at] === "," ? skipSpace(json, at + 1) : at;
  }

  const rootClass = masking.byName ? classifyName(rootKey) : undefined;
  for (let at = skipSpace(json, 0); at < json.length;)
    at = skipSpace(json, visitMember(at, rootKey, rootClass));
  return rewrite.toString();
}
