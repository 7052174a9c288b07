import { asObject, asString, fail } from "../operands.js";
import { readJson } from "../value/notation.js";
import type { RegoObject } from "../value/value.js";

/** A token in its three parts, each still encoded and none of them verified. */
export interface Token {
  header: string;
  payload: string;
  signature: string;
}

export interface Header {
  fields: RegoObject;
  alg: string;
  kid: string;
  cty: string;
  /** It marks as critical a field that OPA doesn't know. */
  unknownCritical: boolean;
}

const TEXT_FIELDS = ["alg", "kid", "cty", "typ"];

export function splitToken(text: string): Token {
  const parts = text.split(".", 4);
  if (parts.length !== 3) fail("a token has three parts");
  return { header: parts[0]!, payload: parts[1]!, signature: parts[2]! };
}

/** Node's decoder skips what it doesn't know. Go's skips line breaks only, and OPA makes padding optional. */
export function decodePart(part: string): Buffer {
  const padded = part.endsWith("=") ? part : part.padEnd(Math.ceil(part.length / 4) * 4, "=");
  const joined = padded.replace(/[\r\n]/g, "");
  const valid = joined.length % 4 === 0 && /^[-\w]*={0,2}$/.test(joined);
  return valid ? Buffer.from(joined, "base64url") : fail("not base64url");
}

export function decodeObject(part: string): RegoObject {
  return asObject(readJson(decodePart(part).toString("latin1")));
}

export function headerFields(token: Token): RegoObject {
  const fields = decodeObject(token.header);
  return fields.get("enc") === undefined ? fields : fail("the token is encrypted");
}

export function readHeader(token: Token): Header {
  const fields = headerFields(token);
  const [alg = "", kid = "", cty = ""] = TEXT_FIELDS.map((name) => optionalString(fields, name));
  const unknownCritical = criticalNames(fields).some(
    (name) => name !== "crit" && !TEXT_FIELDS.includes(name) && fields.get(name) !== undefined,
  );
  return { fields, alg, kid, cty, unknownCritical };
}

export function optionalString(object: RegoObject, name: string): string | undefined {
  const value = object.get(name);
  return value === undefined ? undefined : asString(value);
}

/** OPA reads the list up to its first member that is no string. */
function criticalNames(fields: RegoObject): string[] {
  const crit = fields.get("crit");
  if (crit === undefined) return [];
  const names = [];
  for (const name of Array.isArray(crit) ? crit : []) {
    if (typeof name !== "string") break;
    names.push(name);
  }
  return names.length > 0 ? names : fail("crit must list some names");
}
