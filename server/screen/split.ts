import { isUtf8 } from "node:buffer";
import { OctroiError } from "../errors.js";
import type { Json, JsonObject } from "../json/value.js";
import { compact, elements, MAX_DEPTH, members, skipSpace, TOO_DEEP, valueEnd } from "../json/text.js";

/** A Complete or Screen request, taken apart. */
export interface SplitBody {
  /** The other members. `text` is `true` when `result` came from a member of that name. */
  envelope: JsonObject;
  /** JSON text, with its numbers as spelled. */
  result?: string;
}

const MAX_ENVELOPE_LENGTH = 64 * 1024;

function invalid(message: string): OctroiError {
  return new OctroiError("invalid_request", message);
}

/** Checks that `text` is one JSON value, and returns it compact. */
export function readJson(text: string, what: string): string {
  const end = valueEnd(text, skipSpace(text, 0));
  if (end === TOO_DEEP) throw invalid(`The ${what} is nested more than ${MAX_DEPTH} levels deep.`);
  if (end < 0 || skipSpace(text, end) < text.length) throw invalid(`The ${what} is not valid JSON.`);
  return compact(text);
}

export function splitBody(body: Uint8Array): SplitBody {
  return splitRequest(readBody(body));
}

/** Takes each request of a batch apart. */
export function splitBatch(body: Uint8Array, maxItems: number): SplitBody[] {
  const json = readBody(body);
  const [first, ...others] = json.startsWith("{") ? members(json) : [];
  if (first?.[0] !== "requests" || !first[1].startsWith("[") || others.length > 0)
    throw invalid("The body must hold only a list, `requests`.");
  const requests = [];
  for (const request of elements(first[1])) {
    if (requests.push(splitRequest(request)) > maxItems)
      throw invalid(`A batch holds at most ${maxItems} requests.`);
  }
  return requests;
}

function readBody(body: Uint8Array): string {
  if (!isUtf8(body)) throw invalid("The body is not valid UTF-8.");
  return readJson(new TextDecoder().decode(body), "body");
}

function splitRequest(json: string): SplitBody {
  if (!json.startsWith("{")) throw invalid("The body must be a JSON object.");

  const envelope = new Map<string, Json>();
  let result: string | undefined;
  let envelopeLength = 0;
  for (const [key, value] of members(json)) {
    if (key === "text" && value === "null") continue;
    if (key === "text" && !value.startsWith('"')) throw invalid("`text` must be a string.");
    if (key === "text" || key === "result") {
      if (result !== undefined) throw invalid("The body may hold only one `result` or `text`.");
      if (key === "text") envelope.set(key, true);
      result = value;
    } else {
      envelopeLength += key.length + value.length;
      if (envelopeLength > MAX_ENVELOPE_LENGTH) throw invalid("The members beside the result exceed 64 KiB.");
      envelope.set(key, JSON.parse(value) as Json);
    }
  }
  return { envelope: Object.fromEntries(envelope), result };
}
