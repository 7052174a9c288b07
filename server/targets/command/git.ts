// Git's own ways to name files: pathspecs and REV:PATH.
import { posix } from "node:path";
import { NotCovered } from "./faults.js";
import { isWithin, locate, locatePath, type Location, type CommandPlace } from "./paths.js";
import { STARTS_WILD, type Word } from "./words.js";

export const WHOLE_REPOSITORY = ":/";

const SHORT_ID = /(?:^|\.\.|\^|-g)[\da-f]{4,5}(?:$|\.\.|[:^])/i;

/** To `git diff`, a word that leads out of the repository is a file, however it starts. */
export function isExclusion({ value, glob }: Word): boolean {
  return /^:(?:[!^]|\(exclude\))/.test(value) && !value.includes("..") && !glob?.includes("/.");
}

/** The file in the value of `git log -L`. */
export function fileOfLineRange(range: string): string {
  const file = /^(?:\d+(?:,[+-]?\d+)?|:\w+):(.+)$/.exec(range)?.[1];
  if (file === undefined) throw new NotCovered(range, "is not START,END:FILE or :NAME:FILE");
  return file;
}

/** Git matches wildcards itself, quoted or not, and its `*` also matches a slash. */
export function locatePathspec(word: Word, place: CommandPlace): Location[] {
  const { value } = word;
  if (value === WHOLE_REPOSITORY) return [{ path: possibleTops(place)[0]! }];
  if (value.startsWith(":")) throw new NotCovered(value, "is a magic pathspec; name the paths");
  if (!/[*?[]/.test(value)) return locate(word, place);
  const locations = locate({ value, glob: value }, place);
  // The shell could find a file named `:(top)`, which to git is the whole repository.
  const folder = STARTS_WILD.test(word.glob ?? "") ? possibleTops(place)[0]! : locations[0]!.path;
  return [{ path: folder }, ...locations];
}

/** The file that a revision of the form REV:PATH or :PATH names. Any other names none. */
export function locateRevision(revision: string, place: CommandPlace): Location[] {
  // A file's contents have an object id too, and one this short can be guessed.
  if (SHORT_ID.test(revision)) throw new NotCovered(revision, "is too short an object id; give 7 digits");
  if (!revision.includes(":")) return [];
  const path = /^(?::[0-3]|[^:{]*):(?![/!(])([^:^~{*?[]*)$/.exec(revision)?.[1];
  // Two dots could also make it a range, whose other end names another file.
  if (path === undefined || path.includes("..")) throw new NotCovered(revision, "is not a plain REV:PATH");
  const folders = path.startsWith("./") ? [place.folder] : possibleTops(place);
  return folders.map((folder) => locatePath(path || ".", { ...place, folder }));
}

/** The folders that may be the top of the repository, outermost first. */
function possibleTops({ folder, tops }: CommandPlace): string[] {
  const folders: string[] = [];
  for (let path = folder; tops.some((top) => isWithin(path, top)); path = posix.dirname(path)) {
    folders.unshift(path);
    if (path === "/") break;
  }
  if (folders.length === 0)
    throw new NotCovered("git", "would reach all of a repository whose top is unknown");
  return folders;
}
