// Lists folders for a walk. What a large walk saw is kept on disk, so that the next reads only the folders that changed.
import { lstatSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  codeOf,
  type Entry,
  type ListFolder,
  MAX_ENTRIES,
  type Patterns,
} from "../../typescript/src/enforce/index.js";
import { DAY_MS, digestOf, prune, stateFolder } from "../state.js";

/** The agent runs as the same user as its hook, so it can't look into these folders either. */
const CANNOT_LIST = ["ENOENT", "ENOTDIR", "EACCES", "EPERM"];
/** A folder may change twice within one tick of a disk's clock. */
const SETTLED_MS = 3000;
const WORTH_KEEPING = 2000;
const KEPT_MS = 7 * DAY_MS;

/** A folder's inode and time of change, which no program can set, and then its names. A folder's ends in a slash. */
type Listing = [inode: number, changed: number, ...names: string[]];

/** Lists only folders, and the names that may be classified. `entries` counts for the whole call. */
export function keptListing(
  root: string,
  search: string[],
  patterns: Patterns,
  entries: { count: number },
): ListFolder & { save(): void } {
  const file = () => join(stateFolder("folders"), digestOf(JSON.stringify([root, search])));
  const started = entries.count;
  let kept: Record<string, Listing> | undefined;

  function read(folder: string | Buffer): string[] {
    const { ino, ctimeMs } = lstatSync(folder === root ? `${root}/` : folder);
    const key = typeof folder === "string" ? folder.slice(root.length) + "/" : undefined;
    const known = (kept ??= load(file))[key ?? ""];
    if (known?.[0] === ino && known[1] === ctimeMs) return known.slice(2) as string[];
    const isSettled = Date.now() - ctimeMs > SETTLED_MS;
    const all = readdirSync(folder, { withFileTypes: true });
    if ((entries.count += all.length) > MAX_ENTRIES)
      throw new Error(`it has more than ${MAX_ENTRIES} entries to look through; name a smaller folder`);
    const names = all.flatMap((entry) =>
      entry.isDirectory() ? `${entry.name}/` : patterns.mayEndIn(entry.name) ? entry.name : [],
    );
    if (key && isSettled) kept[key] = [ino, ctimeMs, ...names];
    return names;
  }

  function list(folder: string | Buffer): Entry[] {
    try {
      return read(folder).map((name) => ({
        name: name.replace("/", ""),
        isDirectory: () => name.endsWith("/"),
      }));
    } catch (error) {
      if (CANNOT_LIST.includes(codeOf(error) ?? "")) return [];
      throw error;
    }
  }

  function save(): void {
    if (entries.count - started < WORTH_KEEPING) return;
    try {
      prune(stateFolder("folders"), KEPT_MS);
      writeFileSync(`${file()}.${process.pid}`, JSON.stringify(kept));
      renameSync(`${file()}.${process.pid}`, file());
    } catch {
      // The next walk is only slower for it.
    }
  }

  return Object.assign(list, { save });
}

function load(file: () => string): Record<string, Listing> {
  try {
    return JSON.parse(readFileSync(file(), "utf8")) as Record<string, Listing>;
  } catch {
    return {};
  }
}
