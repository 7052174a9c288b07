import { writeFile } from "node:fs/promises";
import { readSigningKey } from "../../../bundle/keys.js";
import type { Summary } from "../../../control/revision.js";
import { OctroiError } from "../../../errors.js";
import { describeFailure } from "../../../authoring/cases/describe.js";
import { EXAMPLE_CASES } from "../../../authoring/cases/folder.js";
import { visible } from "../../../json/visible.js";
import { checkFolder, refuseWarnings } from "./check.js";

export interface BuildFlags {
  key: string;
  output: string;
  revision?: string;
  entrypoint?: string[];
  strict?: boolean;
}

/** Writes the bundle only if every check passes. */
export async function buildPolicy(folder: string, flags: BuildFlags): Promise<Summary> {
  const options = { revision: flags.revision, entrypoints: flags.entrypoint };
  const { archive, summary, results, example } = await checkFolder(
    folder,
    await readSigningKey(flags.key),
    options,
  );
  const failed = results.filter(({ passed }) => !passed);
  // Editing the example settings is the next step after `init`, so cases that nobody chose must not stop the build.
  const failures = failed.filter(({ file }) => !(example && file === EXAMPLE_CASES));
  if (failures.length > 0) {
    const lines = [
      `${failures.length} of the policy's ${results.length} cases fail:`,
      ...failures.flatMap(describeFailure),
    ];
    throw new OctroiError("invalid", "cases_failed", lines.map(visible).join("\n"));
  }
  if (failed.length > 0) {
    summary.warnings.push(
      `${EXAMPLE_CASES}, line ${failed[0]!.line}: the example cases no longer fit the settings; edit them, or delete the file`,
    );
  }
  if (flags.strict) refuseWarnings(summary.warnings);
  await writeFile(flags.output, archive);
  return summary;
}
