// The keys that sign bundles and the keys that are trusted to have done so, as PEM files.
import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
} from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import { messageOf, OctroiError } from "../errors.js";
import type { TrustedKey } from "./bundle.js";

const RSA_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"];
const CURVE_ALGORITHMS: Record<string, string[]> = {
  prime256v1: ["ES256"],
  secp384r1: ["ES384"],
  secp521r1: ["ES512"],
};

export interface KeyPairFiles {
  privateFile: string;
  publicFile: string;
  keyId: string;
}

/** The JWS algorithms that suit a key. The first is the one that Octroi signs with. */
export function algorithmsOf(key: KeyObject): string[] {
  const { modulusLength = 0, namedCurve = "" } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === "ed25519") return ["EdDSA"];
  if (key.asymmetricKeyType === "rsa" && modulusLength >= 2048) return RSA_ALGORITHMS;
  return CURVE_ALGORITHMS[namedCurve] ?? [];
}

/** Trusts a public key, or the public half of a private one. */
export function trust(key: KeyObject): TrustedKey {
  const publicKey = key.type === "public" ? key : createPublicKey(key);
  const fingerprint = createHash("sha256").update(publicKey.export({ type: "spki", format: "der" }));
  return { id: fingerprint.digest("hex").slice(0, 16), key: publicKey };
}

export async function readTrustedKey(path: string): Promise<TrustedKey> {
  const pem = await readPem(path);
  if (pem.includes("PRIVATE KEY-----")) {
    throw badKey(`${path} is a private key: keep it where bundles are signed, and trust its public key`);
  }
  return trust(parseKey(path, "a public key or a certificate", () => createPublicKey(pem)));
}

export async function readSigningKey(path: string): Promise<KeyObject> {
  const pem = await readPem(path);
  // OpenSSL would ask for the passphrase on the terminal.
  return parseKey(path, "a private key without a passphrase", () =>
    createPrivateKey({ key: pem, passphrase: "" }),
  );
}

/** Writes NAME.pem and NAME.pub.pem, unless either exists. */
export async function writeKeyPair(name: string): Promise<KeyPairFiles> {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const [privateFile, publicFile] = [`${name}.pem`, `${name}.pub.pem`];
  await createFile(privateFile, privateKey.export({ type: "pkcs8", format: "pem" }), 0o600);
  try {
    await createFile(publicFile, publicKey.export({ type: "spki", format: "pem" }), 0o644);
  } catch (error) {
    await rm(privateFile);
    throw error;
  }
  return { privateFile, publicFile, keyId: trust(publicKey).id };
}

async function createFile(path: string, pem: string | Buffer, mode: number): Promise<void> {
  await writeFile(path, pem, { flag: "wx", mode }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
    throw new OctroiError("key_exists", `${path} exists: choose another name, or move it away`);
  });
}

async function readPem(path: string): Promise<string> {
  return readFile(path, "utf8").catch((error: unknown) => {
    throw badKey(`the key ${path} can't be read (${messageOf(error)})`);
  });
}

function parseKey(path: string, expected: string, parse: () => KeyObject): KeyObject {
  let key: KeyObject;
  try {
    key = parse();
  } catch {
    throw badKey(`${path} is not ${expected} in PEM form: \`octroi keygen\` makes a pair of keys`);
  }
  if (algorithmsOf(key).length > 0) return key;
  throw badKey(
    `${path} is not a supported key: use P-256, P-384, P-521, Ed25519, or RSA of 2048 bits or more`,
  );
}

function badKey(message: string): OctroiError {
  return new OctroiError("invalid_key", message);
}
