// The policy pack, compiled ahead of time so that running it needs no `opa`.
import { createHash, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { shippedPath } from "../paths.js";
import { type BundleFiles, readArchive } from "./archive.js";
import { signBundle } from "./sign.js";

const MOST_BYTES = 16 << 20;
export const STRING_OR_COMMENT = /("[^"\\]*(?:\\.[^"\\]*)*"|`[^`]*`)|#.*/g;

let shippedDigests: Set<string> | undefined;

/** The archive's content digest is the same whatever the key. */
export async function signShippedPack(key: KeyObject): Promise<Buffer> {
  return signBundle(await readShippedPack(), key);
}

export function readShippedPack(): Promise<BundleFiles> {
  return readArchive(readFileSync(shippedPath("bundles/compiled/pack.tar.gz")), MOST_BYTES);
}

/** Whether a file, as `bundle build` or stock `opa` keeps it, is from this pack or a released one, comments aside. */
export function isShippedModule(source: string): boolean {
  shippedDigests ??= new Set(
    ["pack-modules.json", "released-pack-files.json"].flatMap(
      (name) => JSON.parse(readFileSync(shippedPath("bundles/compiled", name), "utf8")) as string[],
    ),
  );
  return shippedDigests.has(codeDigest(source));
}

export function codeDigest(source: string): string {
  const lines = source.replace(STRING_OR_COMMENT, "$1").split("\n");
  const code = lines.map((line) => line.trim()).filter(Boolean);
  return createHash("sha256").update(code.join("\n")).digest("hex");
}
