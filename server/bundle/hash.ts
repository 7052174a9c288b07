// The hashes that a bundle's signature lists.
import { createHash, subtle } from "node:crypto";
import { once } from "node:events";
import { posix } from "node:path";
import { Worker } from "node:worker_threads";
import { shippedPath } from "../paths.js";
import { canonicalJson } from "./canonical.js";

/** Above this, putting JSON in order would hold up the decisions on the main thread. */
const MAIN_THREAD_BYTES = 64 * 1024;

export const HASH_ALGORITHMS = ["SHA-256", "SHA-384", "SHA-512"] as const;

export interface FileHash {
  name: string;
  hash: string;
  algorithm: (typeof HASH_ALGORITHMS)[number];
}

export async function hashFile(name: string, content: Buffer): Promise<FileHash> {
  const hashed = isStructured(name) ? await canonicalForm(content) : content;
  return { name, hash: await hexDigest("SHA-256", hashed), algorithm: "SHA-256" };
}

/**
 * The very bytes that have this hash, or undefined if `content` is another file. Whoever reads those bytes,
 * rather than the file's, can't be misled by a spelling that two JSON parsers take differently.
 */
export async function bytesWithHash(
  content: Buffer,
  { name, hash, algorithm }: FileHash,
): Promise<Buffer | undefined> {
  const ifSigned = async (bytes: Buffer) =>
    (await hexDigest(algorithm, bytes)) === hash ? bytes : undefined;
  if (!isStructured(name)) return ifSigned(content);
  return (
    (await ifSigned(likelyCanonicalForm(content))) ?? canonicalForm(content).then(ifSigned, () => undefined)
  );
}

/** One digest for a whole bundle, whatever the order of its files and whoever signed it. */
export function contentDigest(files: readonly FileHash[]): string {
  const lines = files.map(({ name, hash }) => JSON.stringify([name, hash])).sort();
  return createHash("sha256").update(lines.join("\n")).digest("hex");
}

function isStructured(name: string): boolean {
  return ["data.json", ".manifest"].includes(posix.basename(name));
}

/** A quick guess, which the hash then proves: the data that OPA writes is in order already, with markup escaped. */
function likelyCanonicalForm(content: Buffer): Buffer {
  const text = content.toString("latin1").replace(/\n$/, "");
  return Buffer.from(
    text.replaceAll("\\u003c", "<").replaceAll("\\u003e", ">").replaceAll("\\u0026", "&"),
    "latin1",
  );
}

async function canonicalForm(content: Buffer): Promise<Buffer> {
  const text = content.toString();
  if (content.length <= MAIN_THREAD_BYTES) return Buffer.from(canonicalJson(text));
  const worker = new Worker(shippedPath("dist/server/bundle/canonical-worker.js"), {
    workerData: text,
    execArgv: [],
  });
  const [canonical] = (await once(worker, "message")) as [string];
  return Buffer.from(canonical);
}

async function hexDigest(algorithm: string, bytes: Buffer): Promise<string> {
  return Buffer.from(await subtle.digest(algorithm, bytes)).toString("hex");
}
