import { joinBounded } from "../limits.js";
import { asObject, asStrings, fail, type Family, onStrings } from "../operands.js";
import { jsonFields } from "../value/notation.js";
import { RegoObject } from "../value/value.js";

/** Go's limit. */
const MAX_FIELDS = 10_000;

export const urlquery = {
  "urlquery.encode": onStrings(queryEncode),
  "urlquery.decode": onStrings(queryDecode),
  "urlquery.encode_object": (object) => encodeObject(asObject(object)),
  "urlquery.decode_object": onStrings(decodeObject),
} satisfies Family;

export function percentEncode(bytes: string, unsafe: RegExp): string {
  return bytes.replace(
    unsafe,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

export function percentDecode(text: string): string {
  return text.replace(/%([\da-f]{2})?/gi, (_, digits?: string) =>
    digits ? String.fromCharCode(parseInt(digits, 16)) : fail("invalid escape"),
  );
}

export function queryEncode(bytes: string): string {
  return percentEncode(bytes, /[^-\w.~ ]/g).replaceAll(" ", "+");
}

function queryDecode(text: string): string {
  return percentDecode(text.replaceAll("+", " "));
}

function encodeObject(object: RegoObject): string {
  const fields = jsonFields(object).flatMap(([name, values]) =>
    asStrings(values).map((value) => ({ name, value })),
  );
  return joinBounded(fields, ({ name, value }) => `${queryEncode(name)}=${queryEncode(value)}`, "&");
}

function decodeObject(query: string): RegoObject {
  if (query.includes(";")) fail("a semicolon is no separator");
  const written = query.split("&");
  if (written.length > MAX_FIELDS) fail("too many fields");
  const fields = new Map<string, string[]>();
  for (const field of written.filter(Boolean)) {
    const [name = "", value = ""] = field.split(/=(.*)/s).map(queryDecode);
    if (!fields.has(name)) fields.set(name, []);
    fields.get(name)!.push(value);
  }
  return new RegoObject([...fields]);
}
