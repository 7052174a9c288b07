// A seal or a signature is the key's id, a dot and an HMAC.
import type { AuditKey } from "../key.js";
import type { FaultLog, Suspect } from "./faults.js";

type Purpose = "seal" | "checkpoint" | "removal";

type Fields = readonly (string | number | undefined)[];

export function sign(key: AuditKey, purpose: Purpose, fields: Fields): string {
  return `${key.id}.${key.mac(purpose, fields.join("\x1f"))}`;
}

export function keyIdOf(signature: string): string | undefined {
  return /^[0-9a-f]{8}(?=\.)/.exec(signature)?.[0];
}

/** False when the signature is known to be bad. */
export type SignatureCheck = (
  signed: Suspect,
  signature: string,
  purpose: Purpose,
  fields: Fields,
) => boolean;

/** An unknown key is reported once, however many signatures use it. */
export function signatureCheck(keys: AuditKey | undefined, faults: FaultLog): SignatureCheck {
  const unknown = new Set<string>();
  return (signed, signature, purpose, fields) => {
    const keyId = keyIdOf(signature);
    if (keyId === undefined) return false;
    const key = keys?.find(keyId);
    if (key) return sign(key, purpose, fields) === signature;
    if (keys && !unknown.has(keyId)) faults.add("unknown_key", signed, { keyId });
    unknown.add(keyId);
    return true;
  };
}
