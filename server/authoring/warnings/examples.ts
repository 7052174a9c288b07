// Lets the checks ask the pack about grants. It is loaded only if one of them has a question.
import type { Examples } from "../../analysis/examples.js";
import type { Rule } from "../../analysis/matcher.js";
import { readShippedPack } from "../../bundle/shipped.js";
import { valueAt } from "../../json/pointer.js";
import type { Json } from "../../json/value.js";
import { type CheckedListing, compileManifest } from "../../manifest/compile.js";
import type { SettingsContext } from "../../manifest/context.js";
import type { Manifest } from "../../manifest/manifest.js";

export type LoadExamples = (rules: Rule[]) => Promise<Examples>;

/** Calls are tried from the start of time, so that no finding comes or goes with the date. */
export const ALL_TIME = { now: 0 };

let programs: Promise<Json | undefined> | undefined;

export function examplesLoader(context: SettingsContext<CheckedListing>): LoadExamples {
  let manifest: Manifest | undefined;
  return async (rules) => {
    programs ??= readShippedPack().then((files) =>
      valueAt(JSON.parse(files.get("data.json")!.toString()) as Json, ["mcp", "pack", "programs"]),
    );
    manifest ??= await compileManifest(context, {}, await programs);
    const { loadExamples } = await import("../../analysis/examples.js");
    return loadExamples({ context, manifest }, rules);
  };
}
