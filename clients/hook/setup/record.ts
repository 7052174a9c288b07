// What `hook setup` wrote for an agent. It lies beside the agent's settings, where the agent can't write either.
import { join } from "node:path";
import type { JsonObject, Sandbox } from "../../typescript/src/messages.js";
import { readSettings } from "./read.js";

/** What was found on one person's machine. Paths are absolute. */
export interface Survey {
  /** Classified files and folders that git does not track. */
  secrets: string[];
  /** Classified files that git tracks. They stay readable, because masking one would damage commits. */
  tracked: string[];
  /** Files that a classification rule leaves out, such as `.env.example`. */
  excepted: string[];
  /** The top folders of git repositories. */
  repositories: string[];
  /** The names of variables that hold secrets. */
  variables: string[];
}

export interface SetupRecord {
  /** The words that run the hook. */
  words: string[];
  /** By path: the settings that Octroi needs there, and those of them that the person did not have already. */
  files: Record<string, { wanted: JsonObject; added: JsonObject }>;
  sandbox?: {
    /** As the service gave it. */
    policy: Sandbox;
    /** A fleet's settings have none, since they serve many machines. */
    survey?: Survey;
    /** The classified patterns that the agent looks for in the project before every command. */
    watched: string[];
  };
}

export function recordFile(folder: string): string {
  return join(folder, "octroi-setup.json");
}

export function readRecord(folder: string): SetupRecord | undefined {
  const record = readSettings(recordFile(folder));
  return record.words ? (record as unknown as SetupRecord) : undefined;
}
