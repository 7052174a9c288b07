// `octroi hook status`: whether the hook and the sandbox are in force in a folder, and what would cure them.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { messageOf } from "../../typescript/src/errors.js";
import type { AgentName } from "../flags.js";
import { covers, expandHome } from "../sandbox/patterns.js";
import { READERS, sandboxOnDisk, setupCommand } from "../sandbox/settings.js";
import { SETUPS } from "./agents.js";
import { fetchSandbox, type Plan, planSetup } from "./plan.js";
import { readRecord } from "./record.js";

export interface Status {
  /** Each names its cure. With none, all is in force and current. */
  faults: string[];
  notes: string[];
}

export async function hookStatus(agent: AgentName, folder: string): Promise<Status> {
  const setup = SETUPS[agent];
  const managed = readRecord(setup.folder(true)) !== undefined;
  const words = readRecord(setup.folder(managed))?.words;
  const cure = `Run ${setupCommand(agent, managed)}.`;
  if (!words) return { faults: [`The hook is not set up. ${cure}`], notes: [] };

  const request = { agent, words, managed, folder };
  const plan = planSetup(request, await fetchSandbox(request));
  const stale = plan.files.filter(({ isChanged }) => isChanged);
  const faults = [
    ...words.slice(0, 2).flatMap((path) => (existsSync(path) ? [] : [`${path} is gone. ${cure}`])),
    ...(managed ? [] : (setup.obstacles?.() ?? [])),
    ...(stale.length > 0
      ? [`Not current: ${stale.map(({ path }) => path).join(", ")}. ${cure}`]
      : sandboxFaults(agent, plan, folder)),
  ];
  return { faults, notes: describePlan(agent, plan) };
}

export function describePlan(agent: AgentName, { record: { sandbox }, limits }: Plan): string[] {
  const { title, minimumVersion } = SETUPS[agent];
  const version = `It needs ${title} ${minimumVersion} or later.`;
  if (!SETUPS[agent].sandbox) return [version, `${title} has no sandbox that can meet a grant.`];
  if (!sandbox) return [version, "No sandbox is set, because none of your grants requires one."];
  const tracked = sandbox.survey?.tracked ?? [];
  return [
    version,
    ...limits.map((limit) => `In the sandbox: ${limit}`),
    ...tracked.map(
      (path) => `Git tracks ${path}, so it stays readable in the sandbox although it is classified.`,
    ),
  ];
}

function sandboxFaults(agent: AgentName, { record }: Plan, folder: string): string[] {
  const reader = READERS[agent];
  if (!reader || !record.sandbox) return [];
  const { writable = [] } = record.sandbox.policy;
  const missing = (process.platform === "linux" ? reader.programs : []).filter(
    (name) => !onPath(name).length,
  );
  const faults = missing.map((name) => `The sandbox needs the program ${name}. Install it.`);
  try {
    const { sandbox, widenings } = sandboxOnDisk(reader, { folder, flags: [] });
    // The entries with no wildcard are mostly caches.
    const paths = writable.map(expandHome);
    const projects = paths.find((path) => path.includes("*")) ?? paths.join(", ");
    if (!covers(writable, folder))
      return [...faults, `No sandbox can meet your grant here. Start in a project: ${projects}.`];
    const isWider = sandbox.writable!.some((path) => !covers(writable, expandHome(path)));
    const hasMoreHosts = sandbox.hosts!.length > (record.sandbox.policy.hosts?.length ?? 0);
    return isWider || hasMoreHosts ? [...faults, ...widenings] : faults;
  } catch (error) {
    return [...faults, messageOf(error)];
  }
}

/** Each place on the PATH that has a program of this name. */
export function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
  return folders.map((folder) => join(folder, name)).filter((path) => existsSync(path));
}
