// What a running agent has loaded. It may keep the settings that it started with, whatever is on disk later.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../typescript/src/errors.js";
import type { HookEvent } from "../event.js";
import { realFolder } from "../paths.js";
import { readSettings } from "../setup/read.js";
import { DAY_MS, digestOf, prune, stateFolder } from "../state.js";
import { commonGitFolder } from "./git.js";
import type { Established, Launch, SandboxReader } from "./reader.js";
import { sandboxOnDisk, versionOnDisk } from "./settings.js";

export interface Session {
  /** Tells this run of the agent from an earlier one that had the same process id. */
  startedAt: string;
  launch: Launch;
  /** The sandbox, or why it has none. Only a new start cures that. */
  loaded: Established | string;
  /** Of the files that `loaded` was read from. */
  version: string;
}

export function readSession(reader: SandboxReader, event: HookEvent): Session | undefined {
  const session = readSettings(sessionFile(reader, event));
  return session.launch ? (session as unknown as Session) : undefined;
}

/** Undefined if the agent was running already, and has only cleared or compacted its conversation. */
export function startSession(reader: SandboxReader, event: HookEvent): Session | undefined {
  prune(stateFolder("sandboxes"), 30 * DAY_MS);
  const { startedAt, flags } = agentProcess(reader);
  if (event.raw.source !== "startup" && readSession(reader, event)?.startedAt === startedAt) return undefined;
  const folder = realFolder(event.cwd);
  const launch = { folder, flags, gitFolder: commonGitFolder(folder) };
  const session = { startedAt, launch, ...load(reader, launch) };
  saveSession(reader, event, session);
  return session;
}

/** The agent has seen its settings change, and is about to load them. */
export function reloadSession(reader: SandboxReader, event: HookEvent): void {
  const session = readSession(reader, event);
  if (session && typeof session.loaded !== "string")
    saveSession(reader, event, { ...session, ...load(reader, session.launch) });
}

export function saveSession(reader: SandboxReader, event: HookEvent, session: Session): void {
  const file = sessionFile(reader, event);
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(session));
  renameSync(`${file}.${process.pid}`, file);
}

function load(reader: SandboxReader, launch: Launch): Pick<Session, "loaded" | "version"> {
  const version = versionOnDisk(reader, launch);
  try {
    return { version, loaded: sandboxOnDisk(reader, launch) };
  } catch (error) {
    return { version, loaded: messageOf(error) };
  }
}

function sessionFile(reader: SandboxReader, event: HookEvent): string {
  return join(stateFolder("sandboxes"), digestOf(reader.name, reader.processId?.() ?? event.session));
}

/** The agent starts a shell, which starts the hook. */
export function agentProcess(reader: SandboxReader): { startedAt: string; flags: string[] } {
  return processOf(reader.processId?.() ?? processOf(String(process.ppid)).parent);
}

function processOf(id: string): { parent: string; startedAt: string; flags: string[] } {
  if (process.platform === "linux") {
    const read = (name: string) => readFileSync(`/proc/${id}/${name}`, "utf8");
    const fields = read("stat")
      .replace(/^.*\) /s, "")
      .split(" ");
    return {
      parent: fields[1]!,
      startedAt: `${id} ${fields[19]}`,
      flags: read("cmdline").split("\0").slice(1, -1),
    };
  }
  const { execFileSync } = process.getBuiltinModule("node:child_process");
  const words = execFileSync("/bin/ps", ["-ww", "-o", "ppid=,lstart=,args=", "-p", id], { encoding: "utf8" })
    .trim()
    .split(/\s+/);
  return { parent: words[0]!, startedAt: `${id} ${words.slice(1, 6).join(" ")}`, flags: words.slice(7) };
}
