import { execFileSync } from "node:child_process";
import { constants, createHmac, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { tempFolder } from "../../../support/files.js";
import { programs } from "../../../support/programs.js";
import { damaged, each, mostly, pick, rego, words } from "./operands.js";

await programs("openssl");

export const secret = randomBytes(24).toString("hex");

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pairs = {
  ...Object.fromEntries(["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"].map((alg) => [alg, rsa])),
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  ES384: generateKeyPairSync("ec", { namedCurve: "P-384" }),
  ES512: generateKeyPairSync("ec", { namedCurve: "P-521" }),
  EdDSA: generateKeyPairSync("ed25519"),
};
const stranger = generateKeyPairSync("ec", { namedCurve: "P-256" }).publicKey.export({ format: "jwk" });
const ALGORITHMS = ["HS256", "HS384", "HS512", ...Object.keys(pairs)];

const encode = (part) =>
  Buffer.from(typeof part === "string" ? part : JSON.stringify(part)).toString("base64url");

export function token(alg, claims = {}, header = {}, saltLength = constants.RSA_PSS_SALTLEN_DIGEST) {
  const signed = `${encode({ alg, ...header })}.${encode(claims)}`;
  const hash = alg === "EdDSA" ? null : `sha${alg.slice(2)}`;
  const padding = alg.startsWith("PS") ? constants.RSA_PKCS1_PSS_PADDING : undefined;
  const signature = alg.startsWith("HS")
    ? createHmac(hash, secret).update(signed).digest()
    : sign(hash, Buffer.from(signed), {
        key: pairs[alg].privateKey,
        padding,
        saltLength,
        dsaEncoding: "ieee-p1363",
      });
  return `${signed}.${signature.toString("base64url")}`;
}

const pem = (alg) => pairs[alg].publicKey.export({ type: "spki", format: "pem" });

function certificate() {
  const folder = tempFolder({ "key.pem": rsa.privateKey.export({ type: "pkcs8", format: "pem" }) });
  const flags = ["-key", join(folder, "key.pem"), "-subj", "/CN=issuer.test"];
  return execFileSync("openssl", ["req", "-x509", "-new", ...flags], { encoding: "utf8" });
}

function keyText(alg) {
  if (!(alg in pairs)) return pick(JSON.stringify({ kty: "oct", k: encode(secret) }), pem("RS256"));
  const jwk = pairs[alg].publicKey.export({ format: "jwk" });
  const labels = fc.record(
    { kid: words("a b"), alg: pick(alg, alg, "RS256", "RSA-OAEP") },
    { requiredKeys: [] },
  );
  const set = fc.tuple(labels, labels).map(([first, second]) => ({
    keys: [
      { ...stranger, ...first },
      { ...jwk, ...second },
    ],
  }));
  return mostly(
    pick(
      pem(alg),
      JSON.stringify(jwk),
      set.map((keys) => JSON.stringify(keys)),
    ),
    pick(
      pem("EdDSA"),
      `note\n${pem(alg)}`,
      `${pem(alg)}\n`,
      pem(alg).trim(),
      pem(alg).replaceAll("\n", "\r\n"),
      pairs[alg].privateKey.export({ type: "pkcs8", format: "pem" }),
      JSON.stringify(pairs[alg].privateKey.export({ format: "jwk" })),
      pick("", "{}", '{"keys":[]}', '{"keys":[{"kty":"RSA"}]}', "null"),
    ),
  );
}

const header = mostly(
  fc.record({ kid: words("a b c"), typ: words("JWT") }, { requiredKeys: [] }),
  pick(
    { crit: ["x"], x: 1 },
    { crit: ["x"] },
    { crit: [] },
    { enc: "A128GCM" },
    { kid: 1 },
    { alg: "none" },
    { alg: "" },
    { alg: "RS256" },
  ),
);
const claims = fc.record(
  {
    iss: words("a a b"),
    aud: pick("a", ["b", "a"], [], 1),
    exp: pick(2000, 2000, 1000, 1000.5, 4e9, "soon"),
    nbf: pick(0, 1000, 1001, null),
    sub: pick("é😀"),
  },
  { requiredKeys: [] },
);
const tokenFor = (alg) =>
  damaged(
    fc
      .tuple(mostly(pick({}, { exp: 4e9 }, claims), pick("[]", "{")), header)
      .map((parts) => token(alg, ...parts)),
    pick("A", "=", ".", "\n", "+"),
  );
const algorithm = fc.constantFrom(...ALGORITHMS);
const constraints = (alg) =>
  fc
    .tuple(
      mostly(
        alg in pairs ? fc.record({ cert: keyText(alg) }) : pick({ secret }),
        pick({ secret: "other" }, {}, fc.record({ cert: keyText(alg) })),
      ),
      pick(
        {},
        fc.record(
          {
            alg: mostly(pick(alg), algorithm),
            iss: words("a"),
            aud: pick("a", ""),
            time: pick(1e12, 1.0005e12, 1.5e12),
          },
          { requiredKeys: ["time"] },
        ),
      ),
    )
    .map((parts) => Object.assign({}, ...parts));

function verification(alg) {
  const key = alg in pairs ? keyText(alg) : mostly(pick(secret), pick("", "other"));
  const usual = alg in pairs ? pem(alg) : secret;
  return {
    table: [
      [token(alg), usual],
      [token(alg, {}, {}, 0), usual],
      [token(alg).replace(/[^.]*$/, ""), usual],
      ["a.b", usual],
    ],
    generated: fc.tuple(mostly(tokenFor(alg), algorithm.chain(tokenFor)), key),
  };
}

const inner = token("HS256", { sub: "inner" });

export default {
  ...Object.fromEntries(ALGORITHMS.map((alg) => [`io.jwt.verify_${alg.toLowerCase()}`, verification(alg)])),
  "io.jwt.decode": {
    table: each(
      token(
        "HS256",
        '{"n": 1.50, "big": 18446744073709551617, "s": "\\ud83d\\ude00\\u00e9\\ud800", "n": 2.0}',
      ),
      token("HS256", inner, { cty: "JWT" }),
      token("HS256", `"${inner}"`, { cty: "JWT" }),
      token("HS256", "{} {}"),
      "e30=.e30.",
      "..",
    ),
    generated: fc.tuple(algorithm.chain(tokenFor)),
  },
  "io.jwt.decode_verify": {
    table: [
      [token("RS256"), { cert: certificate() }],
      [token("PS256", {}, {}, 0), { cert: pem("PS256") }],
      [token("ES384", {}, { alg: "ES256" }), { cert: pem("ES384") }],
      [token("HS256", inner, { cty: "jwt" }), { secret }],
      [token("HS256", { exp: 1 }), { secret }],
      [`${encode({ alg: "none" })}.e30.`, { secret }],
      [inner, { secret, cert: pem("RS256") }],
      [inner, { secret, time: -1 }],
      [inner, { secret, time: rego("1e999") }],
      [inner, { secret, leeway: 5 }],
      [inner, { secret: "" }],
    ],
    generated: algorithm.chain((alg) => fc.tuple(tokenFor(alg), constraints(alg))),
  },
};
