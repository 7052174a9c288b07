import { OctroiError } from "../../../errors.js";
import { describeDoubt, describeFailure } from "../../../authoring/cases/describe.js";
import { EXAMPLE_CASES } from "../../../authoring/cases/folder.js";
import { type Output, print, printWarnings, refuseWarnings } from "../../output.js";
import { checkFolder } from "../../../authoring/check.js";

const EXAMPLE_LEFT_OUT = `${EXAMPLE_CASES} is left out, because the example grants are gone`;

export async function testPolicy(folder: string, options: Output & { strict?: boolean }): Promise<void> {
  const { summary, results, example } = await checkFolder(folder, { regoTests: false });
  const { warnings } = summary;
  if (options.strict) refuseWarnings(warnings);
  printWarnings(warnings);
  const notes = example === "left_out" ? [EXAMPLE_LEFT_OUT] : [];
  if (results.length === 0) {
    const message = [`${folder} has no cases: write some in a file named NAME.cases.yaml`, ...notes].join(
      "; ",
    );
    throw new OctroiError("no_cases", message);
  }
  const failures = results.filter(({ passed }) => !passed);
  const counts = { passed: results.length - failures.length, failed: failures.length };
  print(options, { ...counts, warnings, cases: results }, () => [
    ...failures.flatMap((failure) => [...describeFailure(failure), ""]),
    ...results.flatMap(describeDoubt),
    ...notes.map((note) => `note: ${note}`),
    `${counts.passed} passed, ${counts.failed} failed`,
  ]);
  if (failures.length > 0) process.exitCode = 1;
}
