// Builds a policy folder, loads it as a service would, and runs its cases.
import { generateKeyPairSync, type KeyObject } from "node:crypto";
import { trust } from "../bundle/keys.js";
import { loadRevision, type Revision, type Summary, summaryOf } from "../control/revision.js";
import { DEFAULT_LIMITS } from "../engine/policy.js";
import { OctroiError } from "../errors.js";
import { visible } from "../json/visible.js";
import { refuseErrors } from "../manifest/problem.js";
import { buildBundle, type BuildOptions, type BuiltBundle } from "./build/build.js";
import { MOST_BYTES } from "./build/compile.js";
import { type PolicyFolder, readPolicyFolder } from "./build/folder.js";
import { describeFailure } from "./cases/describe.js";
import { casesIn, EXAMPLE_CASES, type FolderCases } from "./cases/folder.js";
import { type CaseResult, runCases } from "./cases/run.js";

export interface CheckedFolder extends Pick<FolderCases, "example"> {
  archive: Buffer;
  summary: Summary;
  results: CaseResult[];
}

/** The caller releases the revision. Only signed policy is ever loaded, so without a key one is made for the purpose. */
export async function loadFolder(
  path: string,
  options: BuildOptions,
  key = generateKeyPairSync("ed25519").privateKey,
): Promise<BuiltBundle & { folder: PolicyFolder; revision: Revision }> {
  const folder = await readPolicyFolder(path);
  const built = await buildBundle(folder, key, options);
  // How large a bundle may be is each service's own setting.
  const limits = { trusted: [trust(key)], maxBundleBytes: MOST_BYTES, engine: DEFAULT_LIMITS };
  return { ...built, folder, revision: await loadRevision(built.archive, limits) };
}

export async function checkFolder(
  path: string,
  options: BuildOptions,
  key?: KeyObject,
): Promise<CheckedFolder> {
  const { folder, archive, settings, revision, ...found } = await loadFolder(path, options, key);
  try {
    refuseErrors(found);
    const { cases, example } = casesIn(folder, settings.value);
    const summary = { ...summaryOf(revision), warnings: [...found.warnings, ...revision.warnings] };
    return { archive, summary, example, results: await runCases(revision, cases) };
  } finally {
    revision.release();
  }
}

/** Rejects unless the folder's cases pass. */
export async function buildFolder(
  path: string,
  options: BuildOptions,
  key: KeyObject,
): Promise<CheckedFolder> {
  const checked = await checkFolder(path, options, key);
  const { summary, results, example } = checked;
  const failed = results.filter(({ passed }) => !passed);
  // Editing the example settings is the next step after `init`, so cases that nobody chose must not stop the build.
  const failures = failed.filter(({ file }) => !(example && file === EXAMPLE_CASES));
  if (failures.length > 0) {
    const lines = [
      `${failures.length} of the policy's ${results.length} cases fail:`,
      ...failures.flatMap(describeFailure),
    ];
    throw new OctroiError("cases_failed", lines.map(visible).join("\n"));
  }
  if (failed.length > 0) {
    summary.warnings.push(
      `${EXAMPLE_CASES}, line ${failed[0]!.line}: the example cases no longer fit the settings; edit them, or delete the file`,
    );
  }
  return checked;
}
