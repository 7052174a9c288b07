// From a word to the files that it names.
import type { FileUse } from "../file/file.js";
import { normalizePath } from "../file/path.js";
import { InvalidTarget } from "../target.js";
import { NotCovered } from "./faults.js";
import { escapeGlob, type Word } from "./words.js";

/** Where a command runs. */
export interface CommandPlace {
  folder: string;
  /** The folder that the shell started in. Unlike one that `cd` named, it is no link. */
  start: string;
  /** Folders that may be the top of a git repository. */
  tops: readonly string[];
}

export type Location = Pick<FileUse, "path" | "glob" | "unresolved" | "linksOnly">;

const WILDCARD = /^(?:[^\\*?[]|\\.)*[*?[]/s;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** A glob with brackets gives two, since the shell passes it on as written when nothing matches. */
export function locate(word: Word, place: CommandPlace): Location[] {
  const { value, glob } = word;
  const literal = locatePath(value, place);
  if (glob === undefined) return [literal];

  const segments = glob.split("/");
  const first = segments.findIndex((segment) => WILDCARD.test(segment));
  if (first < 0) return [literal];
  const wild = segments.slice(first).filter((segment) => segment !== "" && segment !== ".");
  if (literal.unresolved || wild.some(mayBeParent)) throw new NotCovered(value, "could lead through ..");
  const { path } = locatePath([...value.split("/").slice(0, first), "."].join("/"), place);
  const matches = { path, glob: `${path === "/" ? "" : escapeGlob(path)}/${wild.join("/")}` };
  return glob.includes("[") ? [matches, literal] : [matches];
}

export function locatePath(text: string, { folder, start }: CommandPlace): Location {
  if (text === "") throw new NotCovered(text, "is an empty path");
  const spelled = text.startsWith("/") ? text : `${folder === "/" ? "" : folder}/${text}`;
  const path = normalize(spelled, text);
  if (!text.includes("..")) return { path };
  const segments = text.split("/").filter((segment) => segment !== "" && segment !== ".");
  const parents = segments.lastIndexOf("..") + 1;
  const onlyClimbs = segments.slice(0, parents).every((segment) => segment === "..");
  // A named folder may be a link, and then `..` is the parent of where it leads.
  return parents === 0 || (onlyClimbs && isWithin(start, folder)) ? { path } : { path, unresolved: spelled };
}

/** A folder that a command moves to. `cd` takes `..` to undo the last name, link or not. */
export function locateFolder({ value, glob }: Word, place: CommandPlace, logical: boolean): string {
  const { path, unresolved } = locatePath(value, logical ? { ...place, start: place.folder } : place);
  if (glob ?? unresolved) throw new NotCovered(value, "may lead to another folder; spell it out");
  return path;
}

function mayBeParent(segment: string): boolean {
  return segment.startsWith(".") && /^\.(?:[.?]?$|\[)/.test(segment.replaceAll("*", ""));
}

function normalize(path: string, word: string): string {
  try {
    return normalizePath(path);
  } catch (error) {
    throw error instanceof InvalidTarget ? new NotCovered(word, error.message) : error;
  }
}
