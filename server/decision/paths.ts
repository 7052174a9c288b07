// Which paths a call names, so that an enforcer can resolve them on the tool's disk. Nothing is recorded or changed.
import { mayHoldIgnoreRules } from "../../clients/common/ignore-files.js";
import type { SearchCommand } from "../../clients/typescript/src/messages.js";
import { identify } from "../access/identify.js";
import type { Call, Environment } from "../call.js";
import type { Revision } from "../control/revision.js";
import type { JsonObject } from "../json/value.js";
import type { ArgumentScreener } from "../screen/screener.js";
import { READER, type SearchPatterns, type WithReader } from "../targets/file/search.js";
import type { Target } from "../targets/target.js";
import { evaluateCall, findEntry } from "./evaluate.js";
import type { Facts } from "./input.js";
import { labelsFor } from "./labels.js";
import { type Origin, type Pipeline, withRevision } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { Answer } from "./result.js";

/** Longer than an enforcer takes from listing a call's paths to asking for its decision. */
const SOON_MS = 60_000;
const STAGES_FILES = /^(?:add|stage|stash|update-index)$/;

export type ListedPath = SearchPatterns & { path: string; glob: boolean; readers?: SearchCommand[] };

export interface ListedPaths {
  paths: ListedPath[];
  arguments?: JsonObject;
  similar?: { server: string; name: string }[];
}

/** A call that would be refused has no paths. Its decision then says why, on the record. */
export async function listPaths(
  pipeline: Pipeline,
  { caller }: Origin,
  request: DecideRequest,
): Promise<ListedPaths> {
  const now = pipeline.clock();
  const { subject, environment, verified, refusal } = await identify(pipeline.identity, caller, request, now);
  return withRevision(pipeline, async (revision) => {
    if (refusal || !revision?.manifest) return { paths: [] };
    const { action, resource } = request;
    if (environment?.server === undefined)
      return { paths: [], similar: revision.manifest.similarTools(action.name) };
    const call = { subject, action, resource, environment };
    return pathsToResolve(revision, call, pipeline.screener, async () => {
      const labels = await labelsFor(pipeline.store.state, revision, findEntry(revision, call), subject, now);
      return { now, verified, labels, callerId: caller.id };
    });
  });
}

/** What a revision asks an enforcer to look for. Most calls need no facts for that, so they are read on demand. */
export async function pathsToResolve(
  revision: Revision,
  call: Call,
  screener: ArgumentScreener,
  readFacts: () => Facts | Promise<Facts>,
): Promise<ListedPaths> {
  const { manifest } = revision;
  const admission = manifest?.admit(withResolved(call, undefined));
  if (!manifest || !admission?.admitted) return { paths: [] };

  const paths = pathsOf(admission.targets, manifest.searchPatterns);
  const mayWalk = paths.some(({ glob, search }) => glob || search.length > 0);
  const asWritten = withResolved(call, Object.fromEntries(paths.map(({ path }) => [path, []])));
  const known = mayWalk && (await judgeText(revision, asWritten, await readFacts(), screener));
  if (!known) return { paths, arguments: admission.arguments };
  const named = paths.map(({ path, glob }) => ({ path, glob: glob && known === "sandboxed", search: [] }));
  return { paths: named, arguments: admission.arguments };
}

export function withResolved(call: Call, resolved: Environment["resolved"]): Call {
  return { ...call, environment: { ...call.environment, resolved } };
}

function pathsOf(targets: (Target & WithReader)[], patterns: SearchPatterns): ListedPath[] {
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
  return [...paths.values()];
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

/** Says why nobody need look below the call's folders, if its text settles that. */
async function judgeText(
  revision: Revision,
  call: Call,
  facts: Facts,
  screener: ArgumentScreener,
): Promise<"sandboxed" | "denied" | undefined> {
  const present = await evaluateCall(revision, call, facts, screener);
  if (present.sandboxed) return "sandboxed";
  // What the disk holds can only narrow a call. But a grant's hours may begin, or a label end, before it is decided.
  const soon = { ...facts, now: facts.now + SOON_MS, labels: facts.labels && [] };
  return isDenied(present) && isDenied(await evaluateCall(revision, call, soon, screener))
    ? "denied"
    : undefined;
}

function isDenied({ effect, reasons }: Answer): boolean {
  return effect === "deny" && reasons[0].code !== "policy_error";
}
