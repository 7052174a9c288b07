import { constants, createHmac, type KeyObject, verify } from "node:crypto";
import { sameMac } from "../crypto.js";
import { toBuffer } from "../value/utf8.js";
import { decodePart, type Token } from "./token.js";

export function isAlgorithm(name: unknown): boolean {
  return typeof name === "string" && /^(?:[HRPE]S(?:256|384|512)|EdDSA)$/.test(name);
}

/** Checks a token's signature against any number of keys. A key of the wrong type verifies nothing. */
export function signatureCheck(
  token: Token,
  algorithm: string,
  saltLength = constants.RSA_PSS_SALTLEN_AUTO,
): (key: KeyObject) => boolean {
  const signature = decodePart(token.signature);
  const signed = toBuffer(`${token.header}.${token.payload}`);
  const hash = `sha${algorithm.slice(2)}`;
  return (key) => {
    if (!isAlgorithm(algorithm)) return false;
    switch (`${algorithm.slice(0, 2)} ${key.asymmetricKeyType ?? key.type}`) {
      case "HS secret":
        return sameMac(signature, createHmac(hash, key).update(signed).digest());
      case "RS rsa":
        return verify(hash, signed, key, signature);
      case "PS rsa":
        return verify(hash, signed, { key, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength }, signature);
      case "ES ec":
        return (
          signature.length === ecdsaLength(key) &&
          verify(hash, signed, { key, dsaEncoding: "ieee-p1363" }, signature)
        );
      case "Ed ed25519":
        return verify(null, signed, key, signature);
      default:
        return false;
    }
  };
}

const ECDSA_LENGTHS: Record<string, number> = { prime256v1: 64, secp384r1: 96, secp521r1: 132 };

/** Node throws on a signature of any other length. */
function ecdsaLength(key: KeyObject): number | undefined {
  return ECDSA_LENGTHS[key.asymmetricKeyDetails!.namedCurve!];
}
