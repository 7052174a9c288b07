import { setImmediate } from "node:timers/promises";
import { exceeds } from "../call.js";
import { valueAt } from "../json/pointer.js";
import type { Json, JsonObject } from "../json/value.js";
import { UNCLASSIFIED } from "../targets/classification.js";
import { compileManifest } from "./compile.js";
import type { SettingsContext } from "./context.js";
import { examineSettings } from "./examine.js";
import type { BundleSettings } from "./manifest.js";
import { describeProblem, invalidSettings } from "./problem.js";
import { INDEX_KEY, withRuleIndex } from "./rule-index.js";

/** Checks and compiles the settings in a bundle's data document, given as JSON text and, if it is at hand, parsed. */
export async function readSettings(
  data: string,
  document = JSON.parse(data) as Json,
): Promise<BundleSettings> {
  if (valueAt(document, [INDEX_KEY]) !== undefined) {
    throw invalidSettings([`data.${INDEX_KEY} is the service's to derive; remove it from the bundle`]);
  }
  const written = valueAt(document, ["octroi"]) ?? {};
  const { errors, sound } = await examineSettings(written);
  if (!sound) throw invalidSettings(errors.map(describeProblem));

  await setImmediate();
  const { settings } = sound;
  const packPrograms = valueAt(document, ["mcp", "pack", "programs"]);
  return {
    manifest: settings.servers && (await compileManifest(sound, written as JsonObject, packPrograms)),
    source: settings.servers && { settings, packPrograms },
    secrets: { ...settings.screen, columns: closedColumns(sound) },
    labelWindowMs: settings.label_window,
    policyData: settings.servers ? withRuleIndex(data, settings) : data,
  };
}

function closedColumns({ classification }: SettingsContext): string[] {
  return classification
    .flatMap(({ rule }) => (exceeds(rule.sensitivity, UNCLASSIFIED) && rule.columns) || [])
    .map((column) => column.slice(column.lastIndexOf(".") + 1));
}
