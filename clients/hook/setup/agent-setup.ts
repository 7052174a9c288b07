import type { JsonObject } from "../../typescript/src/messages.js";
import type { SandboxRules } from "../sandbox/rules.js";

/** How one agent's settings run the hook. */
export interface AgentSetup {
  title: string;
  /** The oldest version that these settings are known to work with. */
  minimumVersion: string;
  /** Where its settings are. Octroi keeps its record of them there too. */
  folder(managed: boolean): string;
  /** The main file comes first. */
  files(plan: SetupPlan): SettingsFile[];
  /** For an agent whose sandbox can meet a grant. */
  sandbox?(rules: SandboxRules): SandboxSettings;
  /** Why the agent would not run the hook although a person's own settings are written. */
  obstacles?(): string[];
}

export interface SetupPlan {
  folder: string;
  managed: boolean;
  /** A shell command that runs the hook, and denies if it can't. */
  command: string;
  /** In seconds. Later than the hook's own deadline, because an agent that gives up first may run the call. */
  timeout: number;
}

/** Its settings are merged into what the file holds. Octroi's older hooks under `hooks` are replaced or removed. */
export interface SettingsFile {
  path: string;
  format: "json" | "jsonc" | "toml";
  settings: JsonObject;
  /** Changes the merged settings in place, for what a merge can't say. */
  adjust?(merged: JsonObject): void;
}

export interface SandboxSettings {
  files: SettingsFile[];
  /** See `SetupRecord`. */
  watched: string[];
  /** The policy's rules that this agent can't express, and what follows. */
  limits: string[];
}
