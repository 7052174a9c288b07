import { posix } from "node:path";
import { isJsonObject, type JsonObject } from "../json/value.js";
import { modulesOf, readArchive, type BundleFiles } from "./archive.js";
import type { TrustedKey, VerifiedBundle } from "./bundle.js";
import { bytesWithHash, contentDigest, type FileHash } from "./hash.js";
import { quoted, refusal } from "./refusal.js";
import { checkRevision } from "./revision.js";
import { SIGNATURE_FILE, verifySignature } from "./signature.js";

const DATA_FILE = /^data\.(json|ya?ml)$/;

/** Opens an archive and returns what a trusted key has signed. Every refusal is an OctroiError. */
export async function verifyBundle(
  archive: Uint8Array,
  trusted: readonly TrustedKey[],
  limits: { maxBytes: number },
): Promise<VerifiedBundle> {
  const unverified = await readArchive(archive, limits.maxBytes);
  checkLayout(unverified);
  const signature = await verifySignature(unverified.get(SIGNATURE_FILE), trusted);
  const files = await signedFiles(unverified, signature.files);
  const digest = contentDigest(signature.files);
  const { revision } = manifestOf(files);
  return {
    revision: revision ? checkRevision(revision) : digest.slice(0, 12),
    digest,
    keyId: signature.keyId,
    ...partsOf(files),
  };
}

export function partsOf(files: BundleFiles): Pick<VerifiedBundle, "wasm" | "data" | "modules"> {
  const wasm = files.get("policy.wasm");
  if (!wasm) throw refusal("source_only_bundle", "the bundle has no policy.wasm");
  return { wasm, data: files.get("data.json")?.toString() ?? "{}", modules: modulesOf(files) };
}

/** Refuses files that OPA would act on and that would be passed over here. */
function checkLayout(files: BundleFiles): void {
  for (const name of files.keys()) {
    const base = posix.basename(name);
    if (base === "patch.json")
      throw refusal("delta_bundle", "the bundle is a delta, since it holds patch.json");
    if (DATA_FILE.test(base) && name !== "data.json") {
      throw refusal("malformed_bundle", `${quoted(name)} has not been merged into the bundle's data.json`);
    }
  }
}

async function signedFiles(unverified: BundleFiles, hashes: FileHash[]): Promise<BundleFiles> {
  const altered = (name: string, how: string) =>
    refusal("altered_bundle", `${quoted(name)} was ${how} after the bundle was signed`);
  const files: BundleFiles = new Map();
  for (const hash of hashes) {
    const content = unverified.get(hash.name);
    if (!content) throw altered(hash.name, "removed");
    const signed = await bytesWithHash(content, hash);
    if (!signed) throw altered(hash.name, "changed");
    files.set(hash.name, signed);
  }
  for (const name of unverified.keys()) {
    if (name !== SIGNATURE_FILE && !files.has(name)) throw altered(name, "added");
  }
  return files;
}

function manifestOf(files: BundleFiles): JsonObject {
  let manifest: unknown;
  try {
    manifest = JSON.parse(files.get(".manifest")?.toString() ?? "{}");
  } catch {
    throw refusal("malformed_bundle", "the bundle's .manifest is not JSON");
  }
  return isJsonObject(manifest) ? manifest : {};
}
