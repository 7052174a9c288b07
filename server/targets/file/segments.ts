// Paths, path patterns and shell globs as lists of segments, folded so that one file has one spelling.
import { literalPieces, matchesPieces } from "../../../clients/typescript/src/enforce/names.js";
import { PLACEHOLDER } from "../placeholders.js";

/** One segment. */
export interface Name {
  /** The text around its wildcards. A plain name has one part. */
  parts: string[];
  /** A shell's leading wildcard does not match a leading dot. */
  skipsHidden?: boolean;
  /** Written `**`, for any number of segments. */
  repeats?: boolean;
}

export function pathSegments(path: string): Name[] {
  return split(fold(path)).map((name) => ({ parts: [name] }));
}

/** `valueOf` gives a placeholder's text. Without it, a placeholder is any text. */
export function patternSegments(pattern: string, valueOf?: (placeholder: string) => string): Name[] {
  const segments = split(pattern).map((segment): Name => {
    const parts = valueOf
      ? segment.split("*").map((part) => part.replace(PLACEHOLDER, (_, name: string) => valueOf(name)))
      : segment.replace(PLACEHOLDER, "*").split("*");
    return { parts: parts.map(fold), repeats: segment === "**" };
  });
  // A folder already covers all that is below it.
  return segments.slice(0, segments.findLastIndex(({ repeats }) => !repeats) + 1);
}

/** Reads a glob widely: `?` and a bracket stand for any text, and `**` for any depth, as in zsh. */
export function globSegments(glob: string): Name[] {
  return split(glob).map((segment) => ({
    parts: literalPieces(segment).map(fold),
    skipsHidden: /^[*?]/.test(segment),
    repeats: /^\*{2,}$/.test(segment),
  }));
}

/** The glob with a bracket for each leading wildcard, since that is read as any text, a leading dot included. */
export function withHiddenNames(glob: string): string {
  return glob.replace(/\/[*?](?!\*)/g, "/[*]");
}

/** Whether some file name could match both. */
export function overlaps({ parts: pattern }: Name, { parts: used, skipsHidden }: Name): boolean {
  if (skipsHidden && pattern[0]!.startsWith(".")) return false;
  if (used.length === 1) return matchesPieces(pattern, used[0]!);
  if (pattern.length === 1) return matchesPieces(used, pattern[0]!);
  // With a wildcard in each, a name can hold the middle parts of both, so only the ends can disagree.
  const [start, end, usedStart, usedEnd] = [pattern[0]!, pattern.at(-1)!, used[0]!, used.at(-1)!];
  return (
    (start.startsWith(usedStart) || usedStart.startsWith(start)) &&
    (end.endsWith(usedEnd) || usedEnd.endsWith(end))
  );
}

function split(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** Some disks ignore case, Unicode form or invisible characters, so one file can have all these names. */
export function fold(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  // Through upper case, so that ß meets ss. A sigma's lower case depends on what follows it.
  const foldPart = (part: string) =>
    part.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
  // Compatibility forms must not become separators.
  return visible.replace(/[^/]+/g, (part) => foldPart(part).normalize("NFKD").replaceAll("/", "\u2215"));
}
