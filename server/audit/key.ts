import { createHmac, hkdfSync } from "node:crypto";

/** The secret behind keyed digests, seals and tickets. It is never in the database. */
export interface AuditKey {
  /** Names the key without revealing it. */
  readonly id: string;
  /** A key of its own for each purpose. */
  derive(purpose: string): Buffer;
  /** HMAC-SHA-256 under the purpose's key, in base64url. */
  mac(purpose: string, text: string): string;
  /** For a worker thread, which makes its own copy of the key. */
  secret(): string;
  /** This key or a former one, which signs nothing new. */
  find(id: string): AuditKey | undefined;
}

export function auditKey(secret: string, formerSecrets: readonly string[] = []): AuditKey {
  const former = formerSecrets.map((each) => auditKey(each));
  const derived = new Map<string, Buffer>();
  function derive(purpose: string): Buffer {
    let bytes = derived.get(purpose);
    if (!bytes)
      derived.set(purpose, (bytes = Buffer.from(hkdfSync("sha256", secret, "octroi", purpose, 32))));
    return bytes;
  }
  const key: AuditKey = {
    id: derive("id").toString("hex", 0, 4),
    derive,
    secret: () => secret,
    mac: (purpose, text) => createHmac("sha256", derive(purpose)).update(text).digest("base64url"),
    find: (id) => [key, ...former].find((each) => each.id === id),
  };
  return key;
}

/** The items of a variable such as OCTROI_FORMER_AUDIT_KEYS. */
export function secretsInList(list: string | undefined): string[] | undefined {
  return list?.match(/[^\s,]+/g) ?? undefined;
}
