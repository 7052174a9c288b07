// The policy pack, compiled ahead of time so that running it needs no `opa`.
import { createHash, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { shippedPath } from "../paths.js";
import { readArchive, writeArchive } from "./archive.js";
import { compileBundle } from "./compile.js";
import { signBundle } from "./sign.js";

const MOST_BYTES = 16 << 20;

let shippedDigests: Set<string> | undefined;

/** The archive's content digest is the same whatever the key. */
export async function signShippedPack(key: KeyObject): Promise<Buffer> {
  const archive = readFileSync(shippedPath("bundles/compiled/pack.tar.gz"));
  return signBundle(await readArchive(archive, MOST_BYTES), key);
}

/** Whether a module, as a built bundle keeps it, is one of the pack's own. */
export function isShippedModule(source: string): boolean {
  shippedDigests ??= new Set(
    Object.values(
      JSON.parse(readFileSync(shippedPath("bundles/compiled/pack-modules.json"), "utf8")) as Record<
        string,
        string
      >,
    ),
  );
  return shippedDigests.has(digestOf(source));
}

/** What is committed under bundles/compiled, made afresh from the pack's source. */
export async function compilePack(): Promise<{ archive: Buffer; moduleDigests: Record<string, string> }> {
  const files = await compileBundle(shippedPath("bundles/pack"));
  const modules = [...files].filter(([name]) => name.endsWith(".rego"));
  return {
    archive: await writeArchive(files),
    moduleDigests: Object.fromEntries(modules.map(([name, source]) => [name, digestOf(source)])),
  };
}

function digestOf(source: string | Buffer): string {
  return createHash("sha256").update(source).digest("hex");
}
