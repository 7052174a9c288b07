// The checks for restrictions that would do nothing. Only a build runs them, so their cost never delays a decision.
import type { Problem } from "../../manifest/problem.js";
import { checkCommands } from "./commands.js";
import { checkConditions } from "./conditions.js";
import type { SettingsContext } from "../../manifest/context.js";
import { checkNarrowDenies } from "./denies.js";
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
  checkOverlaps,
];

export function findWarnings(context: SettingsContext): Problem[] {
  return CHECKS.flatMap((check) => [...check(context)]);
}
