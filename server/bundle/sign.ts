import type { KeyObject } from "node:crypto";
import { writeArchive, type BundleFiles } from "./archive.js";
import { hashFile } from "./hash.js";
import { SIGNATURE_FILE, writeSignature } from "./signature.js";

/** The signed archive of an unsigned bundle's files, in the form that OPA verifies too. */
export async function signBundle(files: BundleFiles, key: KeyObject): Promise<Buffer> {
  const hashes = await Promise.all([...files].map(([name, content]) => hashFile(name, content)));
  return writeArchive(new Map([...files, [SIGNATURE_FILE, await writeSignature(hashes, key)]]));
}
