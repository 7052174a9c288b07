// What the commands that take a policy folder do with it: build it, load it and run its cases.
import { generateKeyPairSync, type KeyObject } from "node:crypto";
import { buildBundle, type BuildOptions, type BuiltBundle } from "../../../authoring/build/build.js";
import { MOST_BYTES } from "../../../authoring/build/compile.js";
import { type PolicyFolder, readPolicyFolder } from "../../../authoring/build/folder.js";
import { trust } from "../../../bundle/keys.js";
import { loadRevision, type Revision, type Summary, summaryOf } from "../../../control/revision.js";
import { inputSchema } from "../../../decision/input-schema.js";
import { OctroiError } from "../../../errors.js";
import { casesIn, type FolderCases } from "../../../authoring/cases/folder.js";
import { type CaseResult, runCases } from "../../../authoring/cases/run.js";
import { printWarnings } from "../../output.js";
import { loadOptions } from "../../serve/settings.js";

export interface CheckedFolder extends Pick<FolderCases, "example"> {
  archive: Buffer;
  summary: Summary;
  results: CaseResult[];
}

/** Only signed policy is ever loaded, so a bundle that is not kept is signed with a key that is not kept. */
export function throwawayKey(): KeyObject {
  return generateKeyPairSync("ed25519").privateKey;
}

/** The caller releases the revision. */
export async function loadFolder(
  path: string,
  key: KeyObject,
  options: BuildOptions,
): Promise<BuiltBundle & { folder: PolicyFolder; revision: Revision }> {
  const folder = await readPolicyFolder(path);
  const built = await buildBundle(folder, key, options);
  // How large a bundle may be is each service's own setting.
  const limits = { ...loadOptions([trust(key)]), maxBundleBytes: MOST_BYTES };
  return { ...built, folder, revision: await loadRevision(built.archive, limits) };
}

export async function checkFolder(
  path: string,
  key: KeyObject,
  options: BuildOptions,
): Promise<CheckedFolder> {
  const { folder, archive, settings, warnings, revision } = await loadFolder(path, key, {
    ...options,
    inputSchema,
  });
  try {
    const { cases, example } = casesIn(folder, settings.value);
    // Loading repeats the settings' warnings, without their lines.
    const others = revision.warnings.filter((it) => !warnings.some((located) => located.includes(it)));
    const summary = { ...summaryOf(revision), warnings: [...warnings, ...others] };
    return { archive, summary, example, results: await runCases(revision, cases) };
  } finally {
    revision.release();
  }
}

/** What `--strict` does. */
export function refuseWarnings(warnings: string[]): void {
  if (warnings.length === 0) return;
  printWarnings(warnings);
  const message =
    "--strict allows no warning: mend each, or accept it on its line with `# octroi-accept CODE: REASON`";
  throw new OctroiError("invalid", "warnings", message);
}
