// Looks through folders for what a glob or a classified pattern matches. Both may find too much, never too little.
import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { ifExists, UnresolvedPath } from "./links.js";
import { fold, literalPieces, matchesPieces } from "./names.js";
import type { Patterns } from "./patterns.js";

/** For all the paths of one call together. */
export const MAX_ENTRIES = 1_000_000;
const MAX_HITS = 100;
const FEW_FOLDERS = 3;

export type Entry = Pick<Dirent, "name" | "isDirectory">;
export type ListFolder<T = Entry> = (folder: string | Buffer) => T[] | Promise<T[]>;

export function limitedListing(): ListFolder<Dirent> {
  let count = 0;
  return async (folder) => {
    const entries = (await ifExists(readdir(folder, { withFileTypes: true }))) ?? [];
    if ((count += entries.length) > MAX_ENTRIES)
      throw new UnresolvedPath(
        `it has more than ${MAX_ENTRIES} entries to look through; name a smaller folder`,
      );
    return entries;
  };
}

/** The paths that a shell could expand `glob` to, whatever its options and locale. */
export async function expandGlob(glob: string, list: ListFolder<Dirent>): Promise<string[]> {
  let paths = [""];
  for (const segment of glob.split("/").filter(Boolean)) {
    const pieces = literalPieces(segment);
    const folded = pieces.map(fold);
    const next = pieces.length === 1 ? paths.map((path) => `${path}/${pieces[0]}`) : [];
    const folders = pieces.length === 1 ? [] : [...paths];
    // The list of folders grows as `**` descends.
    for (const folder of folders) {
      if (segment === "**") next.push(folder);
      for (const entry of await list(`${folder}/`)) {
        const isMatch = matchesPieces(folded, fold(entry.name));
        if (isMatch) next.push(`${folder}/${entry.name}`);
        // A plain file leads nowhere else, so its name need not be one that can be looked up.
        if ((isMatch || segment === "**") && !entry.isFile()) assertReadable(entry.name);
        if (segment === "**" && entry.isDirectory()) folders.push(`${folder}/${entry.name}`);
      }
    }
    paths = [...new Set(next)];
  }
  return paths.map((path) => path || "/");
}

/** Whether a search would open a file, or enter a folder. */
export type Opens = (path: string, isFolder: boolean) => boolean;

/** The classified entries below `folder` that a search would open. Links are not followed. */
export async function findMatches(
  folder: string,
  patterns: Patterns,
  list: ListFolder,
  opens: Opens = () => true,
): Promise<string[]> {
  const hits: string[] = [];
  const folders: (string | Buffer)[] = patterns.mayMatchBelow(folder) ? [folder] : [];
  for (const current of folders) {
    const parent = current.toString().replace(/\/$/, "");
    const entries = await list(current);
    const inner = entries.filter((entry) => entry.isDirectory());
    // Entering a few folders costs less than asking, and `opens` knows a match's folders too.
    if (inner.length > FEW_FOLDERS && current !== folder && !opens(parent, true)) continue;
    for (const entry of entries) {
      const path = patterns.mayEndIn(entry.name) && `${parent}/${entry.name}`;
      const isHit = path && patterns.match(path, entry.isDirectory()) && opens(path, entry.isDirectory());
      if (isHit && hits.push(path) > MAX_HITS)
        throw new UnresolvedPath(`it holds more than ${MAX_HITS} classified names`);
    }
    if (typeof current === "string" && inner.every(({ name }) => isReadable(name)))
      for (const { name } of inner) folders.push(`${parent}/${name}`);
    else for (const bytes of await innerFolders(current)) folders.push(bytes);
  }
  return hits;
}

/** As bytes, which is the only way to reach a folder whose name is not UTF-8. */
async function innerFolders(folder: string | Buffer): Promise<Buffer[]> {
  const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" });
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => Buffer.concat([Buffer.from(folder), Buffer.from("/"), name]));
}

/** Node replaces bytes that are not UTF-8, and the name that it gives then leads nowhere. */
function isReadable(path: string): boolean {
  return !path.includes("\uFFFD");
}

export function assertReadable(path: string): string {
  if (!isReadable(path)) throw new UnresolvedPath("it leads to a name that is not UTF-8");
  return path;
}
