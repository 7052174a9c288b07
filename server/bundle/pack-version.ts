// A policy folder has its own copy of the pack, and another version of it would ignore keys and allow too much.
import { OctroiError } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import type { Json } from "../json/value.js";

/** The pack's own data.yaml states the same number. It moves on once in each release that changes the pack. */
export const PACK_VERSION = 3;

const PACK_PACKAGE = /^\s*package\s+mcp\.pack\b/m;

/** The version of a bundle's pack, if it has one. Version 1 does not state its number. */
export function packVersionOf(document: Json, modules: ReadonlyMap<string, string>): number | undefined {
  // A bundle without sources is taken for the pack if it has the pack's rules to enforce.
  const hasPack =
    modules.size > 0
      ? [...modules.values()].some((source) => PACK_PACKAGE.test(source))
      : ["grants", "denies"].some((section) => valueAt(document, ["octroi", section]));
  return hasPack ? Number(valueAt(document, ["mcp", "pack", "version"]) ?? 1) : undefined;
}

export function checkPackVersion(version: number | undefined): void {
  if (version === undefined || version === PACK_VERSION) return;
  const message = `this policy has version ${version} of the pack, and this Octroi takes version ${PACK_VERSION}: run \`octroi init --upgrade DIR\` on the policy folder, and build again`;
  throw new OctroiError("invalid_settings", message);
}
