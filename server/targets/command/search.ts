// The commands that pick which files to open below a folder. The enforcer applies their filters on its disk.
import type { SearchCommand } from "../../../clients/typescript/src/messages.js";
import type { GivenOption, Reading } from "./arguments.js";
import { WHOLE_REPOSITORY } from "./git.js";
import { type CommandPlace, locateFolder } from "./paths.js";
import type { Word } from "./words.js";

const SEARCHES = /^(?:rg|e?grep|git (?:grep|diff|log|show))$/;
/** Each of a command's paths is listed with all of its words. */
const MAX_WORDS = 64;

/** Undefined for any other command, and if the shell or the program may read a word in another way. */
export function searchOf(
  program: string,
  { values, written }: Reading,
  place: CommandPlace,
): SearchCommand | undefined {
  if (!written || !SEARCHES.test(program)) return undefined;
  const { options, operands, beforeDashes } = written;
  if (options.length + operands.length > MAX_WORDS || !options.every(isClear)) return undefined;
  const isGit = program.startsWith("git ");
  const words = operands
    .filter(({ role }) => role !== "text")
    .map(({ word }) => (isGit ? pathspecOf(word) : word.value));
  const patterns = operands.length - words.length;
  // REV:PATH names a tree whose paths start elsewhere.
  const namesTree = operands.some(
    ({ role, word }) => /^(?:revision|object)$/.test(role) && /^(?!:[!^(]).*:/.test(word.value),
  );
  if (namesTree || words.some((word) => word.startsWith("-"))) return undefined;
  if (isGit && beforeDashes !== undefined && beforeDashes >= patterns)
    words.splice(beforeDashes - patterns, 0, "--");
  return {
    program: program.replace("egrep", "grep"),
    // The shell could narrow an exclusion to a file of that name.
    options: options.map(({ name, value, wild }) => ({
      name,
      value: wild && name !== "--include" ? "" : value,
    })),
    operands: words,
    folder: values
      .filter(({ role }) => role === "folder")
      .reduce((folder, { word }) => locateFolder(word, { ...place, folder }, false), place.folder),
  };
}

/** Whatever the shell makes of `--include=*.ts` has the same ending. Some programs drop the = of `-g=x`. */
function isClear({ name, value = "", wild }: GivenOption): boolean {
  if (!wild) return !value.startsWith("=") || /^(?:-e|-S|-G|--regexp)$/.test(name);
  return name.startsWith("--exclude") || (name === "--include" && /^[\w*.-]*\.\w+$/.test(value));
}

/** Git and the shell match a glob differently, so it stands for its whole folder. */
function pathspecOf({ value, glob }: Word): string {
  return glob === undefined ? value : value.replace(/[^/]*[*?[].*/s, "") || WHOLE_REPOSITORY;
}
