// Signatures have a seal's form: the key's id, a dot and an HMAC.
import type { AuditKey } from "../key.js";

export type Purpose = "seal" | "checkpoint" | "removal";

type Fields = readonly (string | number | undefined)[];

export function sign(key: AuditKey, purpose: Purpose, fields: Fields): string {
  return `${key.id}.${key.mac(purpose, fields.join("\x1f"))}`;
}

export function keyIdOf(signature: string): string | undefined {
  return /^[0-9a-f]{8}(?=\.)/.exec(signature)?.[0];
}

export function checkSignature(
  keys: AuditKey,
  signature: string,
  purpose: Purpose,
  fields: Fields,
): "good" | "bad" | "unknown_key" {
  const id = keyIdOf(signature);
  if (id === undefined) return "bad";
  const key = keys.find(id);
  if (!key) return "unknown_key";
  return sign(key, purpose, fields) === signature ? "good" : "bad";
}
