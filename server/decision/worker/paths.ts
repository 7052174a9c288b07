import { mayHoldIgnoreRules } from "../../../clients/common/ignore-files.js";
import type { SearchCommand } from "../../../clients/typescript/src/messages.js";
import type { Call } from "../../call.js";
import type { Manifest } from "../../manifest/manifest.js";
import { READER, type WithReader } from "../../targets/file/search.js";
import type { Target } from "../../targets/target.js";
import type { ListedPath, ListedPaths } from "../jobs.js";

const STAGES_FILES = /^(?:add|stage|stash|update-index)$/;

export function pathsOf(manifest: Manifest, call: Call): ListedPaths {
  const admission = manifest.admit(call);
  if (!admission.admitted) return { paths: [] };
  const targets: (Target & WithReader)[] = admission.targets;
  const patterns = manifest.searchPatterns(admission.entry.server);
  const asItRuns = afterChanges(targets);
  const paths = new Map<string, ListedPath>();
  for (const target of targets.filter(({ type }) => type === "file")) {
    const path = (target.glob ?? target.unresolved ?? target.path) as string;
    const listed = paths.get(path) ?? { path, glob: false, search: [] };
    paths.set(path, listed);
    listed.glob ||= target.glob !== undefined;
    if (!target.recursive) continue;
    const reader = target[READER] && asItRuns(target[READER]);
    const earlier = listed.search.length === 0 ? [] : listed.readers;
    Object.assign(listed, patterns, { readers: reader && earlier && [...earlier, reader] });
  }
  return { paths: [...paths.values()], arguments: admission.arguments };
}

/** The enforcer reads ignore files and git's index before the call, and another part of the call may change them. */
function afterChanges(targets: Target[]): (reader: SearchCommand) => SearchCommand | undefined {
  const changesRules = targets.some(
    ({ type, access, recursive, glob, path }) =>
      type === "file" && access !== "read" && (recursive || glob || mayHoldIgnoreRules(path as string)),
  );
  const stages = targets.some(
    ({ program, args }) => program === "git" && (args as string[]).some((word) => STAGES_FILES.test(word)),
  );
  return (reader) => {
    const isGit = reader.program.startsWith("git ");
    const options = isGit && stages ? [...reader.options, { name: "--untracked" }] : reader.options;
    const heedsRules = reader.program === "rg" || options.some(({ name }) => name === "--untracked");
    return heedsRules && changesRules ? undefined : { ...reader, options };
  };
}
