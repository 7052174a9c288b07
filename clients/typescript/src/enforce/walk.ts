// Looks through folders for what a glob or a classified pattern matches. Both may find too much, never too little.
import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { ifExists, UnresolvedPath } from "./links.js";
import { fold, matchesPieces } from "./names.js";

/** For all the paths of one call together. */
const MAX_ENTRIES = 100_000;
const MAX_HITS = 100;

export type ListFolder = (folder: string) => Promise<Dirent[]>;

export function limitedListing(): ListFolder {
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
export async function expandGlob(glob: string, list: ListFolder): Promise<string[]> {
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
        if (matchesPieces(folded, fold(entry.name))) next.push(`${folder}/${entry.name}`);
        if (segment === "**" && entry.isDirectory()) folders.push(`${folder}/${entry.name}`);
      }
    }
    paths = [...new Set(next)];
  }
  return paths.map((path) => path || "/");
}

/** The text between a segment's wildcards. `?` and a bracket expression are taken for `*`. */
function literalPieces(segment: string): string[] {
  const pieces = [""];
  for (const [token] of segment.matchAll(/\\.|\[.*\]|./gsu)) {
    if (/^(?:[*?]|\[.+)$/s.test(token)) pieces.push("");
    else pieces[pieces.length - 1] += token.replace(/^\\/, "");
  }
  return pieces;
}

/** What is left of a pattern: for each segment, its pieces or `**`. */
type Rest = { segment: string[] | "**"; next: Rest } | undefined;

/** The entries below `folder` that match one of the patterns. Links are not followed. */
export async function findMatches(folder: string, patterns: string[], list: ListFolder): Promise<string[]> {
  const hits: string[] = [];
  const start = folder
    .split("/")
    .filter(Boolean)
    .reduce(advance, expand(patterns.map(parsePattern)));
  const folders = [{ path: folder, rests: start }];
  for (const { path, rests } of folders) {
    if (![...rests].some(Boolean)) continue;
    for (const entry of await list(path)) {
      const next = advance(rests, entry.name);
      if (next.has(undefined) && hits.push(join(path, entry.name)) > MAX_HITS)
        throw new UnresolvedPath(`it holds more than ${MAX_HITS} classified names`);
      if (entry.isDirectory()) folders.push({ path: join(path, assertReadable(entry.name)), rests: next });
    }
  }
  return hits;
}

function parsePattern(pattern: string): Rest {
  return pattern
    .split("/")
    .filter(Boolean)
    .reduceRight<Rest>(
      (next, text) => ({ segment: text === "**" ? text : text.split("*").map(fold), next }),
      undefined,
    );
}

function advance(rests: Set<Rest>, name: string): Set<Rest> {
  const folded = fold(name);
  const next: Rest[] = [];
  for (const rest of rests) {
    if (rest?.segment === "**") next.push(rest);
    else if (rest && matchesPieces(rest.segment, folded)) next.push(rest.next);
  }
  return expand(next);
}

/** `**` may also stand for no segment at all. */
function expand(rests: Rest[]): Set<Rest> {
  const all = new Set(rests);
  for (const rest of all) if (rest?.segment === "**") all.add(rest.next);
  return all;
}

/** Node replaces bytes that are not UTF-8, and the name that it gives then leads nowhere. */
export function assertReadable(path: string): string {
  if (path.includes("\uFFFD")) throw new UnresolvedPath("it leads to a name that is not UTF-8");
  return path;
}
