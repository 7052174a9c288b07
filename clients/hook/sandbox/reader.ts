import type { JsonObject, Sandbox } from "../../typescript/src/messages.js";
import type { HookEvent } from "../event.js";
import type { AgentName } from "../flags.js";
import type { SetupRecord } from "../setup/record.js";

/** How the agent was started. */
export interface Launch {
  folder: string;
  flags: string[];
  /** The git folder that the project had before the agent could write. */
  gitFolder?: string;
}

/** What other settings and launch flags add to those that Octroi wrote. */
export interface Additions {
  /** Each with the file or flag that it comes from. */
  writable: [path: string, source: string][];
  hosts: [host: string, source: string][];
  outside: string[];
  /** Names or globs of the variables that commands don't get. */
  closedVariables: string[];
}

/** An agent's sandbox as its settings describe it. */
export interface Established extends NonNullable<SetupRecord["sandbox"]> {
  managed: boolean;
  sandbox: Sandbox;
  closedVariables: string[];
  /** For the person: what their own settings add to the policy's sandbox. */
  widenings: string[];
}

/** Reads one agent's sandbox back. Its functions throw an error that names the cure when there is none. */
export interface SandboxReader {
  name: AgentName;
  title: string;
  /** What its sandbox needs on Linux. */
  programs: string[];
  /** The process that runs the agent, if it says so. A session that it clears or resumes keeps that process's settings. */
  processId?: () => string | undefined;
  /** Whether it loads changed settings while it runs, and then sends `ConfigChange`. */
  reloads: boolean;
  folder: (managed: boolean) => string;
  settingsFile: (managed: boolean) => string;
  /** Every file and folder that `additions` reads, whether it exists or not. */
  sources(launch: Launch): string[];
  /** Readies a folder that the agent may start in. */
  prepare?(folder: string, policy: Sandbox): void;
  /** `written` are Octroi's settings in the main file, which are known to be there. */
  additions(written: JsonObject, launch: Launch, managed: boolean): Additions;
  /** The further folders that this call can write, and whether the agent has left the folder that it started in. */
  atCall(event: HookEvent, launch: Launch, loaded: Established): { writable: string[]; hasMoved: boolean };
}
