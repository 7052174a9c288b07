import {
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  type JsonWebKey,
  type KeyObject,
} from "node:crypto";
import { cached } from "../cache.js";
import { fail } from "../operands.js";
import { toText } from "../value/utf8.js";
import { isAlgorithm } from "./signature.js";
import type { Header } from "./token.js";

export interface Key {
  material: KeyObject;
  alg?: unknown;
  kid?: unknown;
}

/** A PEM certificate or public key, a JWK, or a set of JWKs. */
export const readKeys = cached(16, (bytes): Key[] => {
  try {
    return /^-----BEGIN /m.test(bytes) ? [readPem(bytes)] : readJwks(toText(bytes));
  } catch {
    return fail("not a certificate, a public key or a JWK");
  }
});

/** The key that the header names, or else all that its algorithm may use. */
export function keysFor({ kid, alg }: Header, keys: Key[]): KeyObject[] {
  const named = kid !== "" && keys.find((key) => key.kid === toText(kid));
  return (named ? [named] : keys.filter((key) => !key.alg || key.alg === alg)).map((key) => key.material);
}

function readPem(text: string): Key {
  const block = /^-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[^-]+-----END \1-----[ \t]*(?:\r?\n)?$/;
  const pem = text.slice(text.search(/^-----BEGIN /m));
  return block.test(pem) ? { material: createPublicKey(pem) } : fail("expected one block");
}

function readJwks(text: string): Key[] {
  const document = JSON.parse(text) as JsonWebKey & { keys?: JsonWebKey[] };
  return (document.keys ?? [document])
    .map((jwk) => ({ material: importJwk(jwk), alg: jwk.alg, kid: jwk.kid }))
    .filter(({ alg }) => !alg || isAlgorithm(alg));
}

function importJwk(key: JsonWebKey): KeyObject {
  if (key.kty === "oct") return createSecretKey(key.k!, "base64url");
  return (key.d === undefined ? createPublicKey : createPrivateKey)({ key, format: "jwk" });
}
