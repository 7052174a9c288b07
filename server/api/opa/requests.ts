// OPA's requests. An input stays text from the socket to the policy and the record.
import type { IncomingMessage } from "node:http";
import { gunzipSync } from "node:zlib";
import type { Limits } from "../../decision/pipeline.js";
import type { Query } from "../../decision/query.js";
import { MAX_BATCH_ITEMS, tooLarge } from "../../decision/requests.js";
import { OctroiError } from "../../errors.js";
import { parseJson } from "../../json/parse.js";
import type { Json } from "../../json/value.js";
import { compact, MAX_DEPTH, members, TOO_DEEP, valueEnd } from "../../json/text.js";
import { facetsOfInput } from "./facets.js";

function invalid(message: string): OctroiError {
  return new OctroiError("invalid_request", message);
}

/** What follows `/data/` in the URL, with its escapes. */
export function pathOf({ url }: IncomingMessage): string {
  const segments = url!.split("?", 1)[0]!.split("/").filter(Boolean);
  return segments.slice(segments.indexOf("data") + 1).join("/");
}

/** The body as compact JSON text; undefined when it is empty. */
export function bodyText(request: IncomingMessage, body: Buffer, maxBytes: number): string | undefined {
  const bytes = request.headers["content-encoding"] === "gzip" ? gunzip(body, maxBytes) : body;
  return bytes.length === 0 ? undefined : jsonText(bytes);
}

function gunzip(body: Buffer, maxBytes: number): Buffer {
  try {
    return gunzipSync(body, { maxOutputLength: maxBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE")
      throw tooLarge("the request", maxBytes);
    throw invalid("the body is not valid gzip");
  }
}

export function jsonText(bytes: Buffer): string {
  parseJson(bytes);
  return compact(bytes.toString().trim());
}

/** As in OPA, a field's letter case doesn't matter, and null is the same as leaving it out. */
export function fieldOf(body: string | undefined, name: string): string | undefined {
  if (body === undefined || body === "null") return undefined;
  if (!body.startsWith("{")) throw invalid(`the body must be an object with the field "${name}"`);
  const value = [...members(body)].findLast(([key]) => key.toLowerCase() === name)?.[1];
  return value === "null" ? undefined : value;
}

export function readQuery(path: string, input: string | undefined, limits: Limits): Query {
  if (input === undefined) return { path };
  if (Buffer.byteLength(input) > limits.requestBytes) throw tooLarge("the input", limits.requestBytes);
  if (valueEnd(input, 0, MAX_DEPTH - limits.requestDepth) === TOO_DEEP)
    throw new OctroiError("too_deep", `the input nests deeper than ${limits.requestDepth} levels`);
  return { path, input, facets: facetsOfInput(JSON.parse(input) as Json) };
}

/** An input past a limit becomes a query with a `fault`, so that the other inputs are still evaluated. */
export function readBatch(path: string, body: string | undefined, limits: Limits): Map<string, Query> {
  const inputs = fieldOf(body, "inputs");
  if (!inputs?.startsWith("{")) throw invalid('the body needs "inputs": an object of inputs by name');
  if (fieldOf(body, "common_input")) throw invalid('"common_input" is not supported: put it in each input');
  const queries = new Map<string, Query>();
  let count = 0;
  for (const [name, input] of members(inputs)) {
    if (++count > MAX_BATCH_ITEMS) throw invalid(`a batch holds at most ${MAX_BATCH_ITEMS} inputs`);
    try {
      queries.set(name, readQuery(path, input, limits));
    } catch (error) {
      if (!(error instanceof OctroiError)) throw error;
      queries.set(name, { path, fault: error.message });
    }
  }
  return queries;
}
