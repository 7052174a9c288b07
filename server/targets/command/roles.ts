// What the words of a described program read, write and fetch, by their roles.
import { posix } from "node:path";
import type { FileUse } from "../file/file.js";
import type { Argument } from "./arguments.js";
import { curlFile, curlUrl } from "./curl.js";
import { checkEmbedded } from "./embedded.js";
import { NotCovered } from "./faults.js";
import { ghUse } from "./gh.js";
import { fileOfLineRange, locatePathspec, locateRevision, WHOLE_REPOSITORY } from "./git.js";
import { isWithin, locate, locateFolder, type Location, type CommandPlace } from "./paths.js";
import type { Role } from "./table.js";
import { escapeGlob, type Word } from "./words.js";

/** `word` is what a denial names. */
export type Use = { word: string } & (FileUse | { url: string });

type Access = Pick<FileUse, "access" | "recursive" | "tracked">;

const READ: Access = { access: "read", recursive: false };
const READ_TREE: Access = { access: "read", recursive: true };
const WRITE: Access = { access: "write", recursive: false };
const WRITE_TREE: Access = { access: "write", recursive: true };
const WRITE_TRACKED: Access = { ...WRITE_TREE, tracked: true };
const REMOVE: Access = { access: "remove", recursive: true };

const ACCESSES: Partial<Record<Role, Access[]>> = {
  read: [READ],
  "read-tree": [READ_TREE],
  write: [WRITE],
  "write-tree": [WRITE_TREE],
  edit: [READ, WRITE],
  remove: [REMOVE],
  move: [READ_TREE, REMOVE],
};

/** The roles in which /dev/null is left as it is. */
const MAY_BE_NULL: ReadonlySet<Role> = new Set(["read", "read-tree", "write"]);

/** `paths` is the role that git gives a path. */
export function usesOf(values: Argument[], start: CommandPlace, paths?: Role): Use[] {
  let place = start;
  const suffix = values.findLast(({ role }) => role === "in-place")?.word.value;
  const uses: Use[] = [];
  const add = ({ value }: Word, locations: Location[], accesses: Access[]) => {
    const named = value === WHOLE_REPOSITORY ? "the whole repository" : value;
    for (const location of locations)
      for (const access of accesses) uses.push({ word: named, ...location, ...access });
  };

  function addFile(role: Role, word: Word, pathspec = false): void {
    const accesses = pathspec && role === "write-tree" ? [WRITE_TRACKED] : ACCESSES[role];
    if (!accesses) throw new NotCovered(word.value, "has no known meaning here");
    if (word.value === "/dev/null" && MAY_BE_NULL.has(role)) return;
    const locations = pathspec ? locatePathspec(word, place) : locate(word, place);
    add(word, locations, accesses);
    // With globstar, and in zsh, `**` reaches any depth.
    if (word.glob?.includes("**")) {
      const deep = accesses.map((access) => ({ ...access, recursive: true }));
      add(word, [{ path: locations[0]!.path }], deep);
    }
  }

  for (const [index, { role, word, pathspec }] of values.entries()) {
    const { value } = word;
    if (role === "read" && suffix !== undefined) {
      addFile("edit", word);
      if (suffix) addFile("write", { value: value + suffix, glob: word.glob && word.glob + suffix });
    } else if (role in ACCESSES) {
      addFile(role, word, pathspec);
    } else if (role === "url") {
      uses.push({ word: value, url: curlUrl(word) });
    } else if (role === "compared") {
      addFile("read-tree", word);
      if (value !== "/dev/null") add(word, linksIn(word, place), [READ]);
    } else if (word.glob && role !== "gh-endpoint") {
      throw new NotCovered(value, paths ? "is a glob; put it after --" : "is a glob; put it in quotes");
    } else if (role === "folder") {
      place = { ...place, folder: locateFolder(word, place, false) };
      add(word, [{ path: place.folder }], [READ]);
    } else if (role === "destination") {
      uses.push(...destinationUses(word, values.slice(0, index), place));
    } else if (role === "output") {
      if (value !== "-") addFile("write", word);
    } else if (role === "archive") {
      if (value.includes(":")) throw new NotCovered(value, "could name another machine");
      addFile("read", word);
    } else if (role === "line-range") {
      addFile("read", { value: fileOfLineRange(value) });
    } else if (role === "remote") {
      checkEmbedded(role, value);
      // Git takes an unknown name as the path of another repository.
      addFile("read-tree", word);
    } else if (role === "curl-text") {
      const file = curlFile(value);
      if (file !== undefined) addFile("read", { value: file });
    } else if (role.startsWith("gh-") && role !== "gh-header") {
      const { file, url } = ghUse(role, word);
      if (file !== undefined) addFile("read", { value: file });
      if (url !== undefined) uses.push({ word: value, url });
    } else if (role === "revision" || role === "object" || role === "checkout") {
      add(word, locateRevision(value, place), [READ_TREE]);
      if (role === "checkout") addFile("write-tree", { value: WHOLE_REPOSITORY }, true);
      // It may also be a path. One that is written is covered by the default, the whole repository.
      else if (paths && !value.startsWith(":")) addFile(paths === "read-tree" ? paths : "read", word, true);
    } else {
      checkEmbedded(role, value, () => values.slice(index + 1).map((each) => each.word));
    }
  }
  return uses;
}

/** Given a folder, diff reads the files directly in it, and follows those that are links. */
function linksIn({ value, glob = escapeGlob(value) }: Word, place: CommandPlace): Location[] {
  return [{ ...locate({ value: `${value}/*`, glob: `${glob}/*` }, place)[0]!, linksOnly: true }];
}

/** The destination is a new name or a folder, and only the disk knows which. */
function destinationUses(destination: Word, before: Argument[], place: CommandPlace): Use[] {
  const sources = before.filter(({ role }) => role in ACCESSES);
  const recursive = sources.some(({ role }) => role !== "read");
  const write = (word: Word, deep: boolean): Use[] =>
    locate(word, place).map((location) => ({ word: word.value, ...location, ...WRITE, recursive: deep }));

  const inside = sources.flatMap(({ word }) => {
    const name = posix.basename(word.value);
    const value = posix.join("/", name) === "/" ? destination.value : `${destination.value}/${name}`;
    const glob = word.glob && posix.basename(word.glob);
    const isGlob = glob !== undefined && glob !== escapeGlob(name);
    return write({ value, ...(isGlob && { glob: `${escapeGlob(destination.value)}/${glob}` }) }, recursive);
  });
  const [{ path }] = locate(destination, place) as [Location];
  const isFolder = sources.length > 1 || isWithin(place.folder, path) || destination.value.endsWith("/.");
  // BSD's cp copies what is inside a source that ends in a slash.
  const spills = sources.some(({ word }) => word.value.endsWith("/"));
  return [...inside, ...write(destination, recursive && (spills || !isFolder))];
}
