// Which paths a call names, so that an enforcer can resolve them on the tool's disk. Nothing is recorded or changed.
import { identify } from "../access/identify.js";
import type { Call } from "../call.js";
import type { JsonObject } from "../json/value.js";
import { evaluateCall, findEntry } from "./evaluate.js";
import type { Facts } from "./input.js";
import { labelsFor } from "./labels.js";
import { type Origin, type Pipeline, withRevision } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";

export interface ListedPaths {
  paths: { path: string; glob: boolean; search: readonly string[] }[];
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
  const manifest = pipeline.revisions.active?.manifest;
  if (refusal || !manifest) return { paths: [] };
  const { action, resource } = request;
  if (environment?.server === undefined) return { paths: [], similar: manifest.similarTools(action.name) };
  const call = { subject, action, resource, environment: { ...environment, resolved: undefined } };
  const admission = manifest.admit(call);
  if (!admission.admitted) return { paths: [] };
  const mayWalk = environment?.sandbox && admission.targets.some(({ recursive }) => recursive);
  const sandboxed = mayWalk && (await isSandboxed(pipeline, call, { now, verified, callerId: caller.id }));

  const paths = new Map<string, ListedPaths["paths"][number]>();
  for (const target of admission.targets.filter(({ type }) => type === "file")) {
    const path = (target.glob ?? target.unresolved ?? target.path) as string;
    const earlier = paths.get(path);
    paths.set(path, {
      path,
      glob: target.glob !== undefined || earlier?.glob === true,
      search: target.recursive && !sandboxed ? manifest.searchPatterns : (earlier?.search ?? []),
    });
  }
  return { paths: [...paths.values()], arguments: admission.arguments };
}

/** Whether a sandbox answers for what lies below the call's folders, so that nobody need look there. */
function isSandboxed(pipeline: Pipeline, call: Call, facts: Facts): Promise<boolean> {
  return withRevision(pipeline, async (revision) => {
    if (!revision) return false;
    const labels = await labelsFor(
      pipeline.store.state,
      revision,
      findEntry(revision, call),
      call.subject,
      facts.now,
    );
    return (await evaluateCall(revision, call, { ...facts, labels }, pipeline.screener)).sandboxed === true;
  });
}
