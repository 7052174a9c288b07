// The classified patterns that a walk looks for.
import type { ListedPath } from "../messages.js";
import { fold, isAscii, matchesPieces } from "./names.js";

export interface Patterns {
  /** A quick test of a name, or of each name in a path, which nearly all fail. */
  mayEndIn: (name: string) => boolean;
  mayMatchBelow(folder: string): boolean;
  match(path: string, isFolder: boolean): boolean;
}

/** What is left of a pattern: for each segment, its pieces or `**`. */
type Rest = { segment: string[] | "**"; next: Rest } | undefined;

export function compilePatterns({
  search = [],
  except = {},
}: Pick<ListedPath, "search" | "except">): Patterns {
  // A folder already covers all that is below it.
  const folded = search.map((text) => segmentsOf(text.replace(/(?:\/\*\*)+\/?$/, "")).map(fold));
  const rules = folded.map((segments, index) => ({
    pattern: parse(segments),
    exceptions: (except[search[index]!] ?? []).map((text) => parse(segmentsOf(text))),
  }));
  // Plain text is found several times faster than a name with wildcards.
  const pieces = folded.map(
    (segments) => (segments.at(-1) ?? "").split("*").sort((a, b) => b.length - a.length)[0]!,
  );
  const ending = new RegExp(pieces.map((piece) => piece.replace(/\W/g, "\\$&")).join("|"), "i");
  return {
    mayEndIn: (name) => ending.test(isAscii(name) ? name : name.split("/").map(fold).join("/")),
    mayMatchBelow: (folder) =>
      rules.some(({ pattern }) => [...follow([pattern], segmentsOf(folder).map(fold))].some(Boolean)),
    match(path, isFolder) {
      const names = segmentsOf(path);
      const foldedNames = names.map(fold);
      // An exception holds only as it is spelled, and the service judges what is left in doubt.
      return rules.some(
        ({ pattern, exceptions }) =>
          follow([pattern], foldedNames).has(undefined) &&
          (isFolder || !follow(exceptions, names).has(undefined)),
      );
    },
  };
}

function segmentsOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

function parse(segments: string[]): Rest {
  return segments.reduceRight<Rest>(
    (next, text) => ({ segment: text === "**" ? text : text.split("*"), next }),
    undefined,
  );
}

/** What is left of the patterns after these names. One that has matched them all leaves `undefined`. */
function follow(patterns: Rest[], names: string[]): Set<Rest> {
  return names.reduce(advance, expand(patterns));
}

function advance(rests: Set<Rest>, name: string): Set<Rest> {
  const next: Rest[] = [];
  for (const rest of rests) {
    if (rest?.segment === "**") next.push(rest);
    else if (rest && matchesPieces(rest.segment, name)) next.push(rest.next);
  }
  return expand(next);
}

/** `**` may also stand for no segment at all. */
function expand(rests: Rest[]): Set<Rest> {
  const all = new Set(rests);
  for (const rest of all) if (rest?.segment === "**") all.add(rest.next);
  return all;
}
