import { type ArgumentCheck, createSchemaCompiler } from "./arguments/validator.js";
import { compileManifest } from "./compile.js";
import { contextOf } from "./context.js";
import { listingsOf } from "./listing.js";
import type { Manifest, ManifestSource } from "./manifest.js";
import type { Settings } from "./schema.js";

/** A worker's copy of a manifest. The settings were checked, so a schema is compiled at its first use. */
export function rebuildManifest({ settings, packPrograms }: ManifestSource): Promise<Manifest> {
  const compile = createSchemaCompiler(true);
  const tools = listingsOf(settings as Settings).map((listing) => {
    let check: ArgumentCheck | undefined;
    const checkArguments: ArgumentCheck = (sent, masked) =>
      (check ??= compile(listing.schema) as ArgumentCheck)(sent, masked);
    return { ...listing, checkArguments };
  });
  return compileManifest(contextOf(settings as Settings, tools), {}, packPrograms);
}
