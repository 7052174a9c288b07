// Finds the cases in a policy folder.
import { readFileSync } from "node:fs";
import { CASES_FILE, textOf, type PolicyFolder } from "../build/folder.js";
import { valueAt } from "../../json/pointer.js";
import type { Json } from "../../json/value.js";
import { shippedPath } from "../../paths.js";
import { type Case, parseCasesFile } from "./file.js";

/** The cases that `init` writes for its example settings. */
export const EXAMPLE_CASES = "octroi/example.cases.yaml";

export interface FolderCases {
  cases: Case[];
  /** Whether the folder has `init`'s cases as it wrote them, and if so whether they still apply. */
  example?: "run" | "left_out";
}

/** `init`'s own cases are left out once the settings no longer have the grants that they are about. */
export function casesIn({ contents }: PolicyFolder, settings: Json): FolderCases {
  const files = [...contents].filter(([name]) => CASES_FILE.test(name));
  const cases = files.flatMap(([name, content]) => parseCasesFile(name, textOf(content)));
  const example = cases.filter(({ file }) => file === EXAMPLE_CASES);
  if (example.length === 0 || !isAsShipped(example)) return { cases };
  const ids = ((valueAt(settings, ["grants"]) ?? []) as { id: string }[]).map(({ id }) => id);
  if (example.every(({ grant }) => grant === undefined || ids.includes(grant)))
    return { cases, example: "run" };
  return { cases: cases.filter(({ file }) => file !== EXAMPLE_CASES), example: "left_out" };
}

function isAsShipped(cases: Case[]): boolean {
  const text = readFileSync(shippedPath(`bundles/pack/${EXAMPLE_CASES}`), "utf8");
  const shipped = parseCasesFile(EXAMPLE_CASES, text);
  const meaning = (list: Case[]) => JSON.stringify(list.map(({ line, ...rest }) => rest));
  return meaning(cases) === meaning(shipped);
}
