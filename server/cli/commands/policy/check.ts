// What `bundle build` and `policy test` both do with a policy folder: build it, load it and run its cases.
import type { KeyObject } from "node:crypto";
import { buildBundle, type BuildOptions } from "../../../bundle/build.js";
import { MOST_BYTES } from "../../../bundle/compile.js";
import { readPolicyFolder } from "../../../bundle/folder.js";
import { trust } from "../../../bundle/keys.js";
import { loadRevision, type Summary, summaryOf } from "../../../control/revision.js";
import { casesIn, type FolderCases } from "../../../simulation/cases/folder.js";
import { type CaseResult, runCases } from "../../../simulation/cases/run.js";
import { loadOptions } from "../../serve/settings.js";

export interface CheckedFolder extends Pick<FolderCases, "example"> {
  archive: Buffer;
  summary: Summary;
  results: CaseResult[];
}

export async function checkFolder(
  path: string,
  key: KeyObject,
  options: BuildOptions,
): Promise<CheckedFolder> {
  const folder = await readPolicyFolder(path);
  const { archive, settings, warnings } = await buildBundle(folder, key, options);
  const { cases, example } = casesIn(folder, settings.value);
  // How large a bundle may be is each service's own setting.
  const revision = await loadRevision(archive, { ...loadOptions([trust(key)]), maxBundleBytes: MOST_BYTES });
  try {
    // Loading repeats the settings' warnings, without their lines.
    const others = revision.warnings.filter((it) => !warnings.some((located) => located.endsWith(it)));
    const summary = { ...summaryOf(revision), warnings: [...warnings, ...others] };
    return { archive, summary, example, results: await runCases(revision, cases) };
  } finally {
    revision.release();
  }
}
