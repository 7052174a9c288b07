// Warnings about patterns that stop less than they seem to.
import { isDeepPattern } from "../targets/classification.js";
import { PLACEHOLDER } from "../targets/placeholders.js";
import { canName } from "../targets/registry.js";
import { approvesEachCall, grantsOf, holdsOn, type SettingsContext } from "./context.js";
import type { Listing } from "./listing.js";
import type { Findings, DocumentPlace } from "./problem.js";

/** The coding agents' hook looks on the disk for what is classified below a folder. */
const HOOKED_SERVER = "agent";

export function warnOfDeepPatterns(context: SettingsContext & Findings): void {
  const { classification, tools, grants, warnings } = context;
  const warn = (patterns: string[] | undefined, place: DocumentPlace, message: string) => {
    if (patterns?.some(isDeepPattern)) warnings.push({ code: "deep_pattern", place, message });
  };
  const readers = tools.filter(
    (tool) =>
      tool.serverName !== HOOKED_SERVER &&
      // Where there are grants, a tool that has none can't be called at all.
      (grants.length === 0 || !grantsOf(tool, context).every(approvesEachCall)) &&
      takesFolders(tool),
  );
  for (const placed of classification) {
    const reader = readers.find(({ serverName }) => holdsOn(placed, serverName));
    if (!reader) continue;
    const message = `a ** pattern does not stop a call of ${JSON.stringify(reader.name)} that reads, copies or moves a whole folder above a match; also classify such folders by name, or give a tool that takes only files \`recursive: false\``;
    warn(placed.rule.paths, [...placed.place, "paths"], message);
  }
  for (const { rule, place, tools: granted } of grants) {
    if (approvesEachCall(rule) || !granted.some((tool) => tool.entry.kind !== "read" && takesFolders(tool)))
      continue;
    const message =
      "a ** pattern does not stop a call that copies, moves or removes a whole folder above a match; also list such folders by name";
    warn(rule.except_write_paths, [...place, "except_write_paths"], message);
  }
}

function takesFolders({ entry }: Listing): boolean {
  return entry.targets.some(({ type, recursive }) => recursive && canName(type, "file"));
}

export function warnOfUnknownPlaceholders(
  when: Record<string, { in?: unknown[]; not_in?: unknown[] }> = {},
  place: DocumentPlace,
  { warnings }: Findings,
): void {
  for (const [pointer, condition] of Object.entries(when)) {
    for (const test of ["in", "not_in"] as const) {
      condition[test]?.forEach((item, index) => {
        const [unknown] = /\{[a-z][\w.]*\}/i.exec(String(item).replace(PLACEHOLDER, "")) ?? [];
        const message = `${unknown} is compared as text; the placeholders are {tenant}, {subject} and {subject.NAME}`;
        if (unknown)
          warnings.push({
            code: "unknown_placeholder",
            place: [...place, "when", pointer, test, index],
            message,
          });
      });
    }
  }
}
