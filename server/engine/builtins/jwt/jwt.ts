import { constants, createSecretKey } from "node:crypto";
import type { Clock } from "../../../time/clock.js";
import { asNumber, asObject, asString, type Builtin, fail, type Family, onStrings } from "../operands.js";
import { RegoObject, type Value } from "../value/value.js";
import { type Key, keysFor, readKeys } from "./keys.js";
import { signatureCheck } from "./signature.js";
import { decodeObject, decodePart, headerFields, optionalString, readHeader, splitToken } from "./token.js";

export const jwt = {
  "io.jwt.decode": onStrings(decode),
  "io.jwt.verify_hs256": verifyWithSecret("HS256"),
  "io.jwt.verify_hs384": verifyWithSecret("HS384"),
  "io.jwt.verify_hs512": verifyWithSecret("HS512"),
  "io.jwt.verify_rs256": verifyWithKeys("RS256"),
  "io.jwt.verify_rs384": verifyWithKeys("RS384"),
  "io.jwt.verify_rs512": verifyWithKeys("RS512"),
  "io.jwt.verify_ps256": verifyWithKeys("PS256"),
  "io.jwt.verify_ps384": verifyWithKeys("PS384"),
  "io.jwt.verify_ps512": verifyWithKeys("PS512"),
  "io.jwt.verify_es256": verifyWithKeys("ES256"),
  "io.jwt.verify_es384": verifyWithKeys("ES384"),
  "io.jwt.verify_es512": verifyWithKeys("ES512"),
  "io.jwt.verify_eddsa": verifyWithKeys("EdDSA"),
} satisfies Family;

interface Constraints {
  keys: Key[];
  alg: string;
  iss: string;
  aud: string;
  seconds: number;
}

const CONSTRAINTS: Value[] = ["cert", "secret", "alg", "iss", "aud", "time"];
const UNVERIFIED = [false, new RegoObject([]), new RegoObject([])];

export function decodeVerify(now: Clock): Builtin {
  return (token, operand) => {
    const constraints = readConstraints(asObject(operand), now);
    const verified = verifiedContent(asString(token), constraints);
    return verified && meetsClaims(verified.claims, constraints)
      ? [true, verified.header, verified.claims]
      : UNVERIFIED;
  };
}

function decode(text: string): Value {
  const token = splitToken(text);
  const header = headerFields(token);
  if (optionalString(header, "cty") === "JWT") {
    return decode(
      decodePart(token.payload)
        .toString("latin1")
        .replace(/^["']+|(?<!["'])["']+$/g, ""),
    );
  }
  return [header, decodeObject(token.payload), decodePart(token.signature).toString("hex")];
}

function verifyWithSecret(algorithm: string): Builtin {
  return onStrings((text, secret) =>
    signatureCheck(splitToken(text), algorithm)(createSecretKey(secret, "latin1")),
  );
}

function verifyWithKeys(algorithm: string): Builtin {
  return onStrings((text, certificate) => {
    const token = splitToken(text);
    const signs = signatureCheck(token, algorithm);
    return keysFor(readHeader(token), readKeys(certificate)).some(
      (key) => key.type === "public" && signs(key),
    );
  });
}

function readConstraints(object: RegoObject, now: Clock): Constraints {
  if (object.entries.some(([name]) => !CONSTRAINTS.includes(name))) fail("unknown constraint");
  const [cert, secret, alg = "", iss = "", aud = ""] = ["cert", "secret", "alg", "iss", "aud"].map((name) =>
    optionalString(object, name),
  );
  if ((cert !== undefined) === Boolean(secret)) fail("give either cert or secret");
  const keys = secret ? [{ material: createSecretKey(secret, "latin1") }] : readKeys(cert!);
  const time = object.get("time");
  const nanos = time === undefined ? now() * 1e6 : Number(asNumber(time).text);
  if (nanos < 0 || nanos === Infinity) fail("time out of range");
  return { keys, alg, iss, aud, seconds: nanos / 1e9 };
}

/** A token may wrap another. Each must verify, and the innermost holds the claims. */
function verifiedContent(
  text: string,
  constraints: Constraints,
): { header: RegoObject; claims: RegoObject } | undefined {
  const token = splitToken(text);
  const header = readHeader(token);
  if (header.alg === "" || header.unknownCritical) return undefined;
  if (constraints.alg !== "" && constraints.alg !== header.alg) return undefined;
  const signs = signatureCheck(token, header.alg, constants.RSA_PSS_SALTLEN_DIGEST);
  if (!keysFor(header, constraints.keys).some(signs)) return undefined;
  return header.cty.toUpperCase() === "JWT"
    ? verifiedContent(decodePart(token.payload).toString("latin1"), constraints)
    : { header: header.fields, claims: decodeObject(token.payload) };
}

function meetsClaims(claims: RegoObject, { iss, aud, seconds }: Constraints): boolean {
  if (iss !== "" && optionalString(claims, "iss") !== iss) return false;
  const audience = claims.get("aud");
  if (audience === undefined ? aud !== "" : !(Array.isArray(audience) ? audience : [audience]).includes(aud))
    return false;
  return seconds < timeClaim(claims, "exp", Infinity) && seconds >= timeClaim(claims, "nbf", 0);
}

function timeClaim(claims: RegoObject, name: string, otherwise: number): number {
  const value = claims.get(name);
  return value === undefined ? otherwise : Number(asNumber(value).text);
}
