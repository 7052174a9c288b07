// Each event is a new process, so what one leaves for a later one waits on disk.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { sortedJson } from "../common/json.js";
import { homeFolder } from "./paths.js";

export const DAY_MS = 86_400_000;

export function stateFolder(name: string): string {
  const folder = join(process.env.XDG_STATE_HOME || join(homeFolder(), ".local/state"), "octroi", name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A file name that stands for these values. */
export function digestOf(...values: unknown[]): string {
  return createHash("sha256").update(sortedJson(values)).digest("hex");
}

/** The names of the folder's files, after those older than `keptMs` are removed. */
export function prune(folder: string, keptMs: number): string[] {
  return readdirSync(folder).filter((name) => {
    const changed = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isKept = Date.now() - changed <= keptMs;
    if (!isKept) rmSync(join(folder, name), { force: true });
    return isKept;
  });
}
