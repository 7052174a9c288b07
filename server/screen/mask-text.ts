// Masks secrets and classified fields in a text, and in the JSON that a text may be.
import { FIELD_KIND } from "./fields.js";
import { readString, Rewrite, skipRest, skipSpace, skipValue, valueEnd } from "../json/text.js";
import { isPlainlyClean, leastRoomFor, type Masking, maskSpans } from "./masking.js";
import { findCardsIn, mentionsCards } from "./secrets/cards.js";
import { type CommandReader, commandReader } from "./secrets/commands.js";
import { kindOf, memberOf, type SecretName, secretName } from "./secrets/names.js";
import { isKeyLine } from "./secrets/private-keys.js";
import type { Span } from "./secrets/span.js";
import { secretIn } from "./secrets/values.js";

/** JSON in a string in JSON is followed this far, and then read as text. */
const MAX_LAYERS = 8;

export function maskText(text: string, masking: Masking, layer = 0): string {
  if (layer < MAX_LAYERS && isJsonText(text)) return maskJson(text, masking, "", layer + 1);
  return maskSpans(text, masking);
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

/** Masks from `span.start` to the end. The text is searched all the same, for what precedes and for canaries. */
function maskRest(text: string, span: Omit<Span, "end">, masking: Masking): string {
  return maskSpans(text, masking, { ...span, end: text.length });
}

/** Members that hold a value on behalf of their object, as in `"password": {"default": …}`. */
const VALUE_KEYS = /^(?:value|ParameterValue|default|const|examples?)$/i;
/** Members that name the `value` beside them, as in `{"name": "DB_PASSWORD", "value": …}`. */
const NAME_KEYS = /^(?:name|key|ParameterKey)$/i;
/** Members of a JSON Schema that map a property's name to other names. */
const NAME_MAPS = /^(?:dependentRequired|dependencies)$/;
/** Members that name the columns of the rows after them, as in `{"columns": […], "rows": [[…]]}`. */
const HEADER_KEYS = /^(?:columns|column_?names|fields|headers?)$/i;

/** The names in a list of texts, or of objects that have a `name`. */
function columnNames(list: string): string[] | undefined {
  const items = JSON.parse(list) as (string | { name?: unknown } | null)[];
  const names = items.map((item) => (typeof item === "string" ? item : item?.name));
  return names.every((name) => typeof name === "string") ? names : undefined;
}

function nameOfMember(key: string, parent?: SecretName): SecretName | undefined {
  if (parent && VALUE_KEYS.test(key)) return parent;
  return secretName(key) ?? (parent && memberOf(parent, key));
}

/** Masks valid JSON, the value of a member named `rootKey`. What is not masked keeps its spelling and layout. */
export function maskJson(json: string, masking: Masking, rootKey = "", layer = 0): string {
  const rootName = masking.byName ? secretName(rootKey) : undefined;
  if (!rootName && isPlainlyClean(json, masking)) return json;
  const rewrite = new Rewrite(json);
  let followsKeyLine = false;
  let declaredColumns: string[] | undefined;
  let hasCardWord: boolean | undefined;

  function visitMember(start: number, key: string, name?: SecretName): number {
    if (masking.fields.size === 0 || !masking.fields.has(key.toLowerCase())) return visit(start, key, name);
    const end = skipValue(json, start);
    rewrite.replace(
      start,
      end,
      maskRest(json.slice(start, end), { start: 0, kind: FIELD_KIND, quote: '"' }, masking),
    );
    return end;
  }

  function visit(start: number, key: string, name?: SecretName): number {
    if (json[start] === "{") return visitObject(start, key, name);
    return json[start] === "[" ? visitList(start, key, name) : visitScalar(start, name);
  }

  /** `columns` is given for a row of a table. A list of lists is a table if its first list holds names. */
  function visitList(start: number, key: string, name?: SecretName, columns?: string[]): number {
    const namesAt = (list: number) => columnNames(json.slice(list, skipValue(json, list)));
    let header = masking.byName ? declaredColumns : undefined;
    if (masking.byName && HEADER_KEYS.test(key)) declaredColumns = namesAt(start);
    const full = start + rewrite.growth + masking.room;
    // Any list of strings may be the words of a command.
    const readWord = masking.byName ? commandReader() : undefined;
    let at = skipSpace(json, start + 1);
    for (let index = 0; json[at] !== "]"; index++) {
      const column = columns?.[index];
      const columnSecret = column === undefined ? undefined : secretName(column, true);
      let end: number;
      if (column !== undefined && (columnSecret || masking.fields.has(column.toLowerCase())))
        end = visitMember(at, column, columnSecret);
      else if (json[at] === "[") end = visitList(at, "", name, header);
      else end = json[at] === '"' ? visitScalar(at, name, readWord) : visit(at, key, name);
      if (index === 0 && masking.byName && startsWithText(at)) header ??= namesAt(at);
      if (end + rewrite.growth > full) return leaveOut(end, skipRest(json, end) - 1) + 1;
      at = nextItem(end);
    }
    return at + 1;
  }

  function visitObject(start: number, ownKey: string, inherited?: SecretName): number {
    const byName = masking.byName && !NAME_MAPS.test(ownKey);
    let at = skipSpace(json, start + 1);
    for (let used = 0; json[at] !== "}";) {
      const from = at + rewrite.growth;
      followsKeyLine = false;
      const keyEnd = visitScalar(at);
      const key = readString(json.slice(at, keyEnd));
      const valueStart = skipSpace(json, skipSpace(json, keyEnd) + 1);
      const end = visitMember(valueStart, key, byName ? nameOfMember(key, inherited) : undefined);
      if (json[valueStart] === '"' && NAME_KEYS.test(key))
        inherited ??= secretName(json.slice(valueStart + 1, end - 1));
      used += leastRoomFor(end + rewrite.growth - from);
      if (used > masking.room) return leaveOut(end, skipRest(json, end) - 1) + 1;
      at = nextItem(end);
    }
    return at + 1;
  }

  function visitScalar(start: number, name?: SecretName, readWord?: CommandReader): number {
    const isString = json[start] === '"';
    const end = skipValue(json, start);
    if (!isString && (!masking.inNumbers || json[start] === "n")) return end;
    const text = isString ? readString(json.slice(start, end)) : json.slice(start, end);
    // A short number under a name like `secret` is a flag or a count.
    const masked = maskScalar(text, isString || text.length > 3 ? name : undefined, readWord);
    if (masked !== text) rewrite.replace(start, end, JSON.stringify(masked));
    return end;
  }

  function maskScalar(text: string, name?: SecretName, readWord?: CommandReader): string {
    // Notebooks and editors hold a file as a list of its lines.
    const continuesKey = followsKeyLine;
    followsKeyLine = masking.byName && isKeyLine(text, followsKeyLine);
    if (continuesKey && followsKeyLine) return maskRest(text, { start: 0, kind: "private_key" }, masking);
    const argument = readWord?.(text);
    const found = argument ?? (name && secretIn(name, text));
    if (!found && masking.byName && /^\d{14,16}$/.test(text)) {
      const cards: Span[] = [];
      findCardsIn(
        text,
        () => (hasCardWord ??= mentionsCards(json)),
        (card) => cards.push(card),
      );
      return maskSpans(text, masking, ...cards);
    }
    if (!found) return maskText(text, masking, layer);
    const [start, end] = found;
    return maskSpans(text, masking, { start, end, kind: argument ? "password" : kindOf(name!) });
  }

  function startsWithText(list: number): boolean {
    return json[list] === "[" && json[skipSpace(json, list + 1)] === '"';
  }

  function leaveOut(start: number, end: number): number {
    masking.countCanaries(json.slice(start, end));
    rewrite.replace(start, end, "");
    return end;
  }

  function nextItem(end: number): number {
    const at = skipSpace(json, end);
    return json[at] === "," ? skipSpace(json, at + 1) : at;
  }

  for (let at = skipSpace(json, 0); at < json.length;) {
    const end = visitMember(at, rootKey, rootName);
    at = end + rewrite.growth > masking.room ? leaveOut(end, json.length) : skipSpace(json, end);
  }
  return rewrite.toString();
}
