// Which paths a call names, so that an enforcer can resolve them on the tool's disk. Nothing is recorded or changed.
import { identify } from "../access/identify.js";
import type { Call, Environment } from "../call.js";
import { WorkerLost } from "../concurrency/pool/thread.js";
import type { Revision } from "../control/revision.js";
import { OctroiError } from "../errors.js";
import { evaluateCall, findEntry } from "./evaluate.js";
import type { Facts } from "./input.js";
import { type ListedPaths, runJob } from "./jobs.js";
import { labelsFor } from "./labels.js";
import { type Origin, type Pipeline, withRevision } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { Answer } from "./result.js";

/** Longer than an enforcer takes from listing a call's paths to asking for its decision. */
const SOON_MS = 60_000;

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
    return pathsToResolve(revision, call, caller.id, async () => {
      const labels = await labelsFor(pipeline.store.state, revision, findEntry(revision, call), subject, now);
      return { now, verified, labels, callerId: caller.id };
    });
  });
}

/** What a revision asks an enforcer to look for. Most calls need no facts for that, so they are read on demand. */
export async function pathsToResolve(
  revision: Revision,
  call: Call,
  callerId: string | undefined,
  readFacts: () => Facts | Promise<Facts>,
): Promise<ListedPaths> {
  if (!revision.manifest) return { paths: [] };
  const listing = runJob(revision.policy.workers, "listPaths", [withResolved(call, undefined)], callerId);
  const { paths, arguments: args } = JSON.parse(await listing.catch(refuse)) as ListedPaths;
  const mayWalk = paths.some(({ glob, search }) => glob || search.length > 0);
  const asWritten = withResolved(call, Object.fromEntries(paths.map(({ path }) => [path, []])));
  const known = mayWalk && (await judgeText(revision, asWritten, await readFacts()));
  if (!known) return { paths, arguments: args };
  const named = paths.map(({ path, glob }) => ({ path, glob: glob && known === "sandboxed", search: [] }));
  return { paths: named, arguments: args };
}

export function withResolved(call: Call, resolved: Environment["resolved"]): Call {
  return { ...call, environment: { ...call.environment, resolved } };
}

/** An empty list would tell the enforcer that there is no link to follow. */
function refuse(error: unknown): never {
  if (!(error instanceof WorkerLost)) throw error;
  throw new OctroiError("unavailable", `the call's paths could not be listed: ${error.message}`);
}

/** Says why nobody need look below the call's folders, if its text settles that. */
async function judgeText(
  revision: Revision,
  call: Call,
  facts: Facts,
): Promise<"sandboxed" | "denied" | undefined> {
  const present = await evaluateCall(revision, call, facts);
  if (present.sandboxed) return "sandboxed";
  // What the disk holds can only narrow a call. But a grant's hours may begin, or a label end, before it is decided.
  const soon = { ...facts, now: facts.now + SOON_MS, labels: facts.labels && [] };
  return isDenied(present) && isDenied(await evaluateCall(revision, call, soon)) ? "denied" : undefined;
}

/** A check that failed says nothing about the next. */
function isDenied({ effect, reasons }: Answer): boolean {
  return effect === "deny" && !["policy_error", "too_complex", "unavailable"].includes(reasons[0].code);
}
