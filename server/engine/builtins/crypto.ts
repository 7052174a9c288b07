import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { type Builtin, type Family, onStrings } from "./operands.js";
import { toBuffer } from "./value/utf8.js";

export const crypto = {
  "crypto.md5": hash("md5"),
  "crypto.sha1": hash("sha1"),
  "crypto.sha256": hash("sha256"),
  "crypto.hmac.md5": hmac("md5"),
  "crypto.hmac.sha1": hmac("sha1"),
  "crypto.hmac.sha256": hmac("sha256"),
  "crypto.hmac.sha512": hmac("sha512"),
  "crypto.hmac.equal": onStrings((a, b) => sameMac(toBuffer(a), toBuffer(b))),
} satisfies Family;

export function sameMac(a: Buffer, b: Buffer): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}

function hash(algorithm: string): Builtin {
  return onStrings((bytes) => createHash(algorithm).update(bytes, "latin1").digest("hex"));
}

function hmac(algorithm: string): Builtin {
  return onStrings((bytes, key) =>
    createHmac(algorithm, toBuffer(key)).update(bytes, "latin1").digest("hex"),
  );
}
