// What `grep -r` opens. Where GNU's grep and BSD's differ, a file counts if either opens it.
import { basename } from "node:path";
import {
  literalPieces,
  matchesPieces,
  type Opens,
  type SearchCommand,
} from "../../typescript/src/enforce/index.js";
import { alternativesOf } from "../paths.js";
import { hasOption, valuesOf } from "./options.js";

export function grepOpens(grep: SearchCommand, root: string): Opens | undefined {
  // That variable makes a file of each option that follows an operand.
  if (hasOption(grep, /^(?:-[RS]|--dereference-recursive|--include-.*)$/) || "POSIXLY_CORRECT" in process.env)
    return undefined;
  // BSD's grep also tries a pattern on the whole path.
  const includes = valuesOf(grep, /^--include$/)
    .flatMap((glob) => (/[\\/(!^]|\{.*\.\./.test(glob) ? "*" : [glob, ...alternativesOf(glob)]))
    .map((glob) => literalPieces(`*${glob.toLowerCase()}`));
  const opensOthers =
    grep.options.find(({ name }) => /^--(?:include|exclude(?!-dir))/.test(name))?.name !== "--include";
  const [files, folders] = [excluder(grep, /^--exclude$/), excluder(grep, /^--exclude-dir$/)];
  return (path, isFolder) => {
    if (
      path
        .slice(root.length)
        .split("/")
        .slice(1, isFolder ? undefined : -1)
        .some(folders)
    )
      return false;
    const isIncluded = includes.some((pieces) => matchesPieces(pieces, path.toLowerCase()));
    return isFolder || isIncluded || (opensOthers && !files(basename(path)));
  };
}

/** Only a pattern of plain text and `*` is sure to exclude a name. */
function excluder(grep: SearchCommand, option: RegExp): (name: string) => boolean {
  const globs = valuesOf(grep, option).filter((glob) => !/[\\/?[{!^]/.test(glob));
  return (name) => globs.some((glob) => matchesPieces(glob.split("*"), name));
}
