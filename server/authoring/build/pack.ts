import { modulesOf, writeArchive } from "../../bundle/archive.js";
import { codeDigest } from "../../bundle/shipped.js";
import { shippedPath } from "../../paths.js";
import { compileBundle, withSources } from "./compile.js";

/** What is committed under bundles/compiled, made afresh from the pack's source. */
export async function compilePack(): Promise<{ archive: Buffer; moduleDigests: string[] }> {
  const folder = shippedPath("bundles/pack");
  const compiled = await compileBundle(folder);
  const files = await withSources(compiled, folder);
  const modules = [...modulesOf(compiled).values(), ...modulesOf(files).values()];
  return { archive: await writeArchive(files), moduleDigests: [...new Set(modules.map(codeDigest))].sort() };
}
