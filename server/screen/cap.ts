// Cuts compact JSON to a size in UTF-8 bytes, so that what remains is still the message that it was.
import { type Envelope, envelopeOf, type FormName, type Role } from "./envelope.js";
import { CUT_MARK, truncationNote } from "./marks.js";
import { elements, member, members } from "../json/text.js";

/** Room for the note and a message's required members. A smaller cap counts as this one. */
export const MIN_MAX_BYTES = 256;

/** Each level reads its part of the text again, so the descent is bounded. */
const MAX_CUT_DEPTH = 24;
/** Enough for an emptied string, list or object. */
const STUB_BYTES = Buffer.byteLength(`"${CUT_MARK}"`);

/** Data is kept in pieces of at least this size: a thousand emptied members tell the reader nothing. */
const USEFUL_BYTES = 64;
const SHORTEST_MEMBER_BYTES = '"k":0,'.length;

interface ResultPlace {
  key: string;
  role?: Role;
  depth: number;
}

interface Part extends ResultPlace {
  json: string;
  bytes: number;
  /** The size below which it can only be left out. */
  least: number;
}

const bytesOf = (text: string): number => Buffer.byteLength(text);

/** `raw` is what `json` was before masking, whose size the note gives. */
export function cap(json: string, limit: number, raw: string): { json: string; truncated: boolean } {
  const bytes = bytesOf(json);
  if (bytes <= limit) return { json, truncated: false };
  const note = truncationNote(Math.max(bytes, bytesOf(raw)), limit);
  const root: ResultPlace = { key: "", role: json.startsWith("{") ? "nested" : undefined, depth: 0 };
  const addNote = noteWriter(json, note);
  const empty = json.startsWith("{") ? "{}" : json.startsWith("[") ? "[]" : '""';
  const room = limit - bytesOf(addNote(empty));
  return { json: addNote(fit(json, room, root) ?? empty), truncated: true };
}

const NOTE_ITEMS: Partial<Record<FormName, (text: string) => [list: string, item: object]>> = {
  tool: (text) => ["content", { type: "text", text }],
  resource: (text) => ["contents", { uri: "octroi:truncated", mimeType: "text/plain", text }],
  prompt: (text) => ["messages", { role: "user", content: { type: "text", text } }],
};

/** Puts the note where a reader of this kind of message will come across it. */
function noteWriter(json: string, note: string): (cut: string) => string {
  if (json.startsWith("[")) return (cut) => append(cut, JSON.stringify(note));
  if (!json.startsWith("{")) return (cut) => `${cut.slice(0, -1)} ${note}"`;
  const name = envelopeOf(json, "")?.name;
  const addToError = (error = "{}") =>
    update(error, "message", (text = '""') => `${text.slice(0, -1)} ${note}"`);
  if (name === "error") return addToError;
  if (isWrappedError(json)) return (cut) => update(cut, "error", addToError);
  const [list, item] = (name && NOTE_ITEMS[name]?.(note)) ?? [];
  if (!list) return (cut) => update(cut, "octroi/truncated", () => JSON.stringify(note));
  return (cut) =>
    update(cut, list, (items) => append(items?.[0] === "[" ? items : "[]", JSON.stringify(item)));
}

/** A guard records a JSON-RPC error as `{"error": …}`. */
function isWrappedError(json: string): boolean {
  const [first, second] = members(json);
  return !second && first?.[0] === "error" && envelopeOf(first[1], "error")?.name === "error";
}

function append(list: string, item: string): string {
  return list === "[]" ? `[${item}]` : `${list.slice(0, -1)},${item}]`;
}

function update(object: string, key: string, change: (value?: string) => string): string {
  const values = new Map(members(object));
  values.set(key, change(values.get(key)));
  return `{${Array.from(values, (entry) => member(...entry)).join(",")}}`;
}

function canBeCut(json: string, { role, depth }: ResultPlace): boolean {
  return /^["[{]/.test(json) && depth < MAX_CUT_DEPTH && (!role || role === "payload" || role === "nested");
}

/** As much of a value as fits into `room` bytes, or undefined if it has to be left out. */
function fit(json: string, room: number, place: ResultPlace): string | undefined {
  if (json.length <= room && bytesOf(json) <= room) return json;
  if (room < STUB_BYTES || !canBeCut(json, place)) return undefined;
  if (json.startsWith('"')) return fitString(json, room);
  if (json.startsWith("[")) return fitList(json, room, place);
  return fitObject(
    json,
    room,
    place.depth,
    place.role === "nested" ? envelopeOf(json, place.key) : undefined,
  );
}

function fitString(literal: string, room: number): string {
  let end = 1;
  for (let left = room - STUB_BYTES; ;) {
    const code = literal.codePointAt(end)!;
    const escape = literal[end] !== "\\" ? 0 : literal[end + 1] === "u" ? 6 : 2;
    left -= escape || (code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4);
    if (left < 0) return `${literal.slice(0, end)}${CUT_MARK}"`;
    end += escape || (code < 0x10000 ? 1 : 2);
  }
}

/** Keeps the first elements. Among content blocks, one that can't be cut is skipped and the next is tried. */
function fitList(json: string, room: number, place: ResultPlace): string {
  const kept: string[] = [];
  let left = room - 1;
  for (const element of elements(json)) {
    const part = fit(element, left - 1, { ...place, depth: place.depth + 1 });
    if (part === undefined && place.role === "nested") continue;
    if (part !== undefined) kept.push(part);
    if (part !== element) break;
    left -= bytesOf(part) + 1;
  }
  return `[${kept.join(",")}]`;
}

/** Small members stay whole and the large ones share the rest. Undefined if a required one is lost. */
function fitObject(json: string, room: number, depth: number, envelope?: Envelope): string | undefined {
  const { parts, spare } = chooseMembers(json, room, depth + 1, envelope);
  const fitted = new Map<Part, string | undefined>();
  let left = spare;
  for (const [index, part] of parts.toSorted((a, b) => a.bytes - a.least - (b.bytes - b.least)).entries()) {
    const value = fit(part.json, part.least + Math.floor(left / (parts.length - index)), part);
    left -= bytesOf(value ?? "") - part.least;
    fitted.set(part, value);
  }
  const kept = parts.filter((part) => fitted.get(part) !== undefined);
  const isRoot = depth === 0;
  if (!isRoot && envelope?.required.some((key) => !kept.some((part) => part.key === key))) return undefined;
  return `{${kept.map((part) => member(part.key, fitted.get(part)!)).join(",")}}`;
}

/** The members whose least form fits, those of the protocol first, and the bytes that are then to spare. */
function chooseMembers(json: string, room: number, depth: number, envelope?: Envelope) {
  const parts: Part[] = [];
  let spare = room - 1;
  const choose = (part: Part) => {
    const cost = bytesOf(member(part.key, ",")) + part.least;
    if (cost > spare) return;
    spare -= cost;
    parts.push(part);
  };
  if (envelope) {
    const urgency = ({ key, least }: Part) => (envelope.required.includes(key) ? 0 : least);
    const ofProtocol = new Map<string, Part>();
    for (const [key, value] of members(json)) {
      const role = envelope.roles.get(key);
      if (role) ofProtocol.set(key, partOf(value, { key, role, depth }));
    }
    [...ofProtocol.values()].sort((a, b) => urgency(a) - urgency(b)).forEach(choose);
  }
  for (const [key, value] of members(json)) {
    if (spare < SHORTEST_MEMBER_BYTES) break;
    if (!envelope?.roles.has(key)) choose(partOf(value, { key, depth }));
  }
  return { parts, spare };
}

function partOf(json: string, place: ResultPlace): Part {
  const bytes = bytesOf(json);
  const least = canBeCut(json, place) ? Math.min(bytes, place.role ? STUB_BYTES : USEFUL_BYTES) : bytes;
  return { ...place, json, bytes, least };
}
