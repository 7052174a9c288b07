// A policy folder has its own copy of the pack, and an older copy would ignore new keys and allow too much.
import { OctroiError } from "../errors.js";
import { valueAt } from "../json/pointer.js";
import type { Json } from "../json/value.js";
import { describeProblem, type Problem } from "../manifest/problem.js";
import { newSettings, SETTINGS_VERSION } from "../manifest/version.js";

const MAX_LISTED = 10;
const PACK_PACKAGE = /^\s*package\s+mcp\.pack\b/m;

/** Refuses settings that the bundle's own pack would not enforce. `locate` describes a place in them. */
export function checkPackVersion(
  document: Json,
  modules: ReadonlyMap<string, string>,
  locate: (problem: Problem) => string = describeProblem,
): void {
  if (Number(valueAt(document, ["mcp", "pack", "version"])) >= SETTINGS_VERSION) return;
  // A policy of one's own reads the settings as it likes. Without sources, it may still be the pack.
  if (modules.size > 0 && ![...modules.values()].some((source) => PACK_PACKAGE.test(source))) return;
  // The service enforces the other sections itself, but the pack must know each type of target.
  const unenforced = newSettings(valueAt(document, ["octroi"]) ?? {}).filter(
    (place) => place[0] === "grants" || place[0] === "denies" || place.at(-1) === "type",
  );
  if (unenforced.length === 0) return;
  const lines = [
    "This copy of the policy pack is too old for these settings. Run `octroi init --upgrade DIR` on the policy folder, and build again:",
    ...unenforced.slice(0, MAX_LISTED).map((place) => locate({ place, message: "needs a newer pack" })),
  ];
  throw new OctroiError("invalid", "invalid_settings", lines.join("\n  "));
}
