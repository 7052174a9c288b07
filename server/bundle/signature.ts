// `.signatures.json`: one JWT that lists every other file of the bundle with its hash.
import type { KeyObject } from "node:crypto";
import { CompactSign } from "jose/jws/compact/sign";
import { compactVerify } from "jose/jws/compact/verify";
import { z } from "zod";
import { pathInBundle } from "./archive.js";
import type { TrustedKey } from "./bundle.js";
import { HASH_ALGORITHMS, type FileHash } from "./hash.js";
import { algorithmsOf } from "./keys.js";
import { refusal } from "./refusal.js";

export const SIGNATURE_FILE = ".signatures.json";

const SignatureFile = z.object({ signatures: z.tuple([z.string()]) });
const Claims = z.object({
  files: z.array(
    z.object({
      name: z.string().transform(pathInBundle),
      hash: z.string(),
      algorithm: z.enum(HASH_ALGORITHMS),
    }),
  ),
});

export async function writeSignature(files: FileHash[], key: KeyObject): Promise<Buffer> {
  const token = await new CompactSign(Buffer.from(JSON.stringify({ files })))
    .setProtectedHeader({ alg: algorithmsOf(key)[0]!, typ: "JWT" })
    .sign(key);
  return Buffer.from(JSON.stringify({ signatures: [token] }));
}

/** Every trusted key is tried with the algorithms that suit it. The token has no say in either. */
export async function verifySignature(
  file: Buffer | undefined,
  trusted: readonly TrustedKey[],
): Promise<{ keyId: string; files: FileHash[] }> {
  if (!file) throw refusal("unsigned_bundle", "the bundle is not signed");
  const fault = `${SIGNATURE_FILE} does not hold exactly one signature`;
  const [token] = parse(SignatureFile, file, fault).signatures;
  for (const { id, key } of trusted) {
    const verified = await compactVerify(token, key, { algorithms: algorithmsOf(key) }).catch(
      () => undefined,
    );
    if (!verified) continue;
    const { files } = parse(Claims, verified.payload, "the signature does not list files with SHA-2 hashes");
    return { keyId: id, files };
  }
  const ids = trusted.map(({ id }) => id).join(", ") || "there is none";
  throw refusal("untrusted_signature", `no trusted key (${ids}) made the bundle's signature`);
}

function parse<T>(shape: z.ZodType<T>, json: Uint8Array, fault: string): T {
  try {
    return shape.parse(JSON.parse(new TextDecoder().decode(json)));
  } catch {
    throw refusal("malformed_bundle", fault);
  }
}
