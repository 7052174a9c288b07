// The checks for restrictions that would do nothing. A build and a push run them, and loading a stored bundle does not.
import { describePlace, type Problem } from "../../manifest/problem.js";
import type { Finding } from "./accept.js";
import type { CheckedListing } from "../../manifest/compile.js";
import { checkCoverage } from "./coverage.js";
import { examplesLoader } from "./examples.js";
import { checkCommands } from "./commands.js";
import { checkConditions } from "./conditions.js";
import type { SettingsContext } from "../../manifest/context.js";
import { checkNarrowDenies } from "./denies.js";
import { isError } from "./level.js";
import { checkNames } from "./names.js";
import { checkOverlaps } from "./overlaps.js";
import { checkRules } from "./rules.js";
import { checkScopes } from "./scopes.js";
import { checkServers } from "./servers.js";
import { checkSpellings } from "./spellings.js";
import { checkUntargeted } from "./untargeted.js";

const CHECKS = [
  checkServers,
  checkUntargeted,
  checkScopes,
  checkNames,
  checkConditions,
  checkSpellings,
  checkRules,
  checkCommands,
  checkNarrowDenies,
];

/** `examined` are the warnings that checking the settings' references gave. */
export async function findInSettings(
  context: SettingsContext<CheckedListing>,
  examined: Problem[],
): Promise<Finding[]> {
  const load = examplesLoader(context);
  const asked = [...(await checkCoverage(context, load)), ...(await checkOverlaps(context, load))];
  return [...examined, ...CHECKS.flatMap((check) => [...check(context)]), ...asked].map((problem) => ({
    ...problem,
    at: describePlace(problem.place),
    isError: isError(problem, context),
  }));
}
