// The sandbox that one command will run in. Whatever is in doubt, there is none.
import { existsSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../typescript/src/errors.js";
import type { Decision, Sandbox } from "../../typescript/src/messages.js";
import { type HookEvent, UnclearCall } from "../event.js";
import type { AgentName } from "../flags.js";
import { isWithin } from "../paths.js";
import { readRecord } from "../setup/record.js";
import { isUntrustedRepository, trackedClosedFolder } from "./git.js";
import { covers } from "./patterns.js";
import type { Established, SandboxReader } from "./reader.js";
import { agentProcess, readSession } from "./session.js";
import { READERS, sandboxOnDisk, setupCommand, versionOnDisk } from "./settings.js";
import { secretVariables } from "./variables.js";

/** Claude Code reports a change after about a second, and applies it as soon as its hooks have answered. */
const RELOAD = { waitMs: 5000, pollMs: 100, applyMs: 500 };
const STAGES_FILES = /\bgit(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+(?:add|stage|commit|stash)(?![\w-])/;

export interface CallSandbox {
  sandbox?: Sandbox;
  /** What to do if the service finds no sandbox, or one that is too wide. */
  cure: string;
}

export async function sandboxOf(agent: AgentName, event: HookEvent, cwd: string): Promise<CallSandbox> {
  const reader = READERS[agent];
  if (!reader) return { cure: "This agent has no sandbox that can meet a grant." };
  try {
    return await establish(reader, event, cwd);
  } catch (error) {
    return { cure: messageOf(error) };
  }
}

/** Under a fleet's settings, Claude Code shows a classified folder as empty, so git would stage its files as deleted. */
export function assertKeepsTrackedFiles(agent: AgentName, command: string, cwd: string): void {
  if (agent !== "claude-code" || !STAGES_FILES.test(command)) return;
  const policy = readRecord(READERS[agent]!.folder(true))?.sandbox?.policy;
  const folder = policy && trackedClosedFolder(cwd, policy);
  if (folder)
    throw new UnclearCall(
      `the sandbox hides ${folder}, and git would record its files as deleted; ask the person to stage and commit`,
    );
}

/** Adds the cure to what is said of a call that lacked its sandbox. Only the hook knows the agent and the cause. */
export function withCure(text: string, { reasons }: Decision, cure?: string): string {
  return cure && reasons.some(({ code }) => code === "no_sandbox") ? `${text} ${cure}` : text;
}

async function establish(reader: SandboxReader, event: HookEvent, cwd: string): Promise<CallSandbox> {
  const restart = `Start ${reader.title} again.`;
  const session = readSession(reader, event);
  if (!session) throw new Error(`Run ${setupCommand(reader.name)}, and start ${reader.title} again.`);
  // The person can edit what the session noted, but not the flags of a running process.
  const isFleet = typeof session.loaded !== "string" && session.loaded.managed;
  const launch = isFleet ? { ...session.launch, flags: agentProcess(reader).flags } : session.launch;
  const isUnchanged = !isFleet && session.version === versionOnDisk(reader, launch);
  const onDisk =
    isUnchanged && typeof session.loaded !== "string" ? session.loaded : sandboxOnDisk(reader, launch);
  const isStale = typeof session.loaded !== "string" && !isSame(session.loaded, onDisk);
  const loaded = isStale && reader.reloads ? await reloaded(reader, event, onDisk) : session.loaded;
  if (typeof loaded === "string") throw new Error(`${restart} When it loaded its settings: ${loaded}`);

  const { writable, hasMoved } = reader.atCall(event, launch, loaded);
  const [variable] = secretVariables(loaded.closedVariables);
  if (variable && loaded.managed) {
    const close = reader.reloads ? `Run ${setupCommand(reader.name)}.` : `Unset it. ${restart}`;
    throw new Error(`Commands would get the secret in ${variable}. ${close}`);
  }
  const exposed = variable ?? exposedSecret(loaded, onDisk, launch.folder, hasMoved);
  if (exposed) throw new Error(`The sandbox may not close ${exposed}, which is new or has moved. ${restart}`);

  const all = [...new Set([...loaded.sandbox.writable!, ...writable])];
  const sandbox: Sandbox = {
    ...loaded.sandbox,
    writable: all.filter((path) => !all.some((other) => other !== path && isWithin(path, other))),
    hosts: [...new Set([...loaded.sandbox.hosts!, ...onDisk.sandbox.hosts!])],
  };
  if (sandbox.outside?.length && isUntrustedRepository(cwd, launch.gitFolder, sandbox.readOnly))
    sandbox.untrustedRepository = true;
  const update = `Run ${setupCommand(reader.name, loaded.managed)}${reader.reloads ? "" : `, and start ${reader.title} again`}.`;
  const cure = covers(loaded.policy.writable, launch.folder)
    ? [isDeepStrictEqual(loaded.policy, onDisk.policy) ? update : restart, ...loaded.widenings].join(" ")
    : `Commands can write ${launch.folder}, where ${reader.title} was started. Start it in a project.`;
  return { sandbox, cure };
}

/** As JSON, because one of them was read back from a file. */
function isSame(first: Established, second: Established): boolean {
  return first === second || JSON.stringify(first) === JSON.stringify(second);
}

/** Claude Code misses a change that is made while it starts, so the file is touched again. */
async function reloaded(
  reader: SandboxReader,
  event: HookEvent,
  onDisk: Established,
): Promise<Established | string> {
  if (reader.processId?.() && existsSync(reader.settingsFile(false))) {
    utimesSync(reader.settingsFile(false), new Date(), new Date());
    for (let waited = 0; waited < RELOAD.waitMs; waited += RELOAD.pollMs) {
      await sleep(RELOAD.pollMs);
      const { loaded } = readSession(reader, event)!;
      if (typeof loaded === "string" || isSame(loaded, onDisk)) return sleep(RELOAD.applyMs, loaded);
    }
  }
  throw new Error(`${reader.title} has not loaded its changed settings. Start it again.`);
}

/** The settings list each secret by its path. Only in the project does the agent also find new or moved ones by name. */
function exposedSecret(
  loaded: Established,
  onDisk: Established,
  folder: string,
  hasMoved: boolean,
): string | undefined {
  if (!loaded.survey) return undefined;
  const { secrets, tracked } = loaded.survey;
  const openNames = new Set(tracked.map((path) => basename(path)));
  const isWatched = (path: string) =>
    !hasMoved && isWithin(path, folder) && !openNames.has(basename(path)) && covers(loaded.watched, path);
  const listed = new Set([...secrets, ...tracked]);
  const isNamed = (path: string) =>
    loaded.policy.unreadable!.some(({ paths }) =>
      paths.some(
        (pattern) =>
          !pattern.includes("*") &&
          covers([pattern], path) &&
          !tracked.some((file) => covers([pattern], file)),
      ),
    );
  const atTop = [...openNames]
    .map((name) => join(folder, name))
    .filter((path) => covers(loaded.watched, path));
  const unlisted = [...(onDisk.survey?.secrets ?? []), ...atTop].filter(
    (path) => !listed.has(path) && !isNamed(path),
  );
  return (
    unlisted.find((path) => !isWatched(path) && existsSync(path)) ??
    secrets.find((path) => isWithin(path, folder) && !existsSync(path) && !isWatched(path))
  );
}
