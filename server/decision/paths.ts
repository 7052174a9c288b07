// Which paths a call names, so that an enforcer can resolve them on the tool's disk. Nothing is recorded or changed.
import { identify } from "../access/identify.js";
import type { JsonObject } from "../json/value.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";

export interface ListedPaths {
  paths: { path: string; glob: boolean; search: readonly string[] }[];
  arguments?: JsonObject;
  similar?: { server: string; name: string }[];
}

/** A call that would be refused has no paths. Its decision then says why, on the record. */
export async function listPaths(
  { identity: rules, clock, revisions }: Pipeline,
  { caller }: Origin,
  request: DecideRequest,
): Promise<ListedPaths> {
  const { subject, environment, refusal } = await identify(rules, caller, request, clock());
  const manifest = revisions.active?.manifest;
  if (refusal || !manifest) return { paths: [] };
  const { action, resource } = request;
  if (environment?.server === undefined) return { paths: [], similar: manifest.similarTools(action.name) };
  const unresolved = { ...environment, resolved: undefined };
  const admission = manifest.admit({ subject, action, resource, environment: unresolved });
  if (!admission.admitted) return { paths: [] };

  const paths = new Map<string, ListedPaths["paths"][number]>();
  for (const target of admission.targets.filter(({ type }) => type === "file")) {
    const path = (target.glob ?? target.unresolved ?? target.path) as string;
    const earlier = paths.get(path);
    paths.set(path, {
      path,
      glob: target.glob !== undefined || earlier?.glob === true,
      search: target.recursive ? manifest.searchPatterns : (earlier?.search ?? []),
    });
  }
  return { paths: [...paths.values()], arguments: admission.arguments };
}
