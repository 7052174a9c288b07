import { createHmac, hkdfSync } from "node:crypto";

/** The secret behind keyed digests, seals and tickets. It is never in the database. */
export interface AuditKey {
  /** Names the key without revealing it. */
  readonly id: string;
  /** A key of its own for each purpose. */
  derive(purpose: string): Buffer;
  /** HMAC-SHA-256 under the purpose's key, in base64url. */
  mac(purpose: string, text: string): string;
}

export function auditKey(secret: string): AuditKey {
  const derived = new Map<string, Buffer>();
  function derive(purpose: string): Buffer {
    let key = derived.get(purpose);
    if (!key) derived.set(purpose, (key = Buffer.from(hkdfSync("sha256", secret, "octroi", purpose, 32))));
    return key;
  }
  return {
    id: derive("id").toString("hex", 0, 4),
    derive,
    mac: (purpose, text) => createHmac("sha256", derive(purpose)).update(text).digest("base64url"),
  };
}
