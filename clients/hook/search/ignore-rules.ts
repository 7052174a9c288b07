// Lines in the format of .gitignore, read so that a line in doubt can only leave more files to open.
import ignore from "ignore";
import { alternativesOf } from "../paths.js";

/** True to open a path, false to skip it, and undefined if no line matches it. */
export type Verdict = (path: string, isFolder: boolean) => boolean | undefined;

/** What ripgrep and the library might read differently, and enough wildcards to make matching slow. */
const UNCLEAR =
  /[\\?{}\uFEFF\u0085]|^\s|\/\/|\*\*\*|[^/]\*\*|\*\*[^/]|(?:^|\/)\.[.*]*\/|(?:\*+[^*]+){4}|\[(?![a-zA-Z\d]+\])|(?<!\[[a-zA-Z\d]+)\]/;

export interface Trust {
  /** Whether its lines skip files. If not, only those with `!` count, which also open hidden files. */
  skips: boolean;
  /** Whether ripgrep is sure to match a line with a slash from the same folder as git would. */
  anchors: boolean;
}

/** The verdict on paths relative to the folder of the lines. */
export function compileRules(lines: string[], { skips, anchors }: Trust, ignorecase = false): Verdict {
  const clear = lines.flatMap((line) => {
    const opens = line.startsWith("!");
    if (line.startsWith("#") || !(opens || skips)) return [];
    return expandBraces(line.trimEnd().slice(opens ? 1 : 0)).flatMap((glob) => {
      const isAnchored = /\/./.test(glob.replace(/^\*\*\/(?=[^/]+(?:\/(?:\*\*)?)?$)/, ""));
      if (!opens) return UNCLEAR.test(glob) || /^[!#]/.test(glob) || (isAnchored && !anchors) ? [] : glob;
      if (UNCLEAR.test(glob) || glob === "") return "!*";
      return `!${isAnchored && !anchors ? glob.replace(/^.*\/(?=.)/, "") : glob}`;
    });
  });
  const rules = ignore({ ignorecase }).add(clear);
  return (path, isFolder) => {
    // The library skips all below a skipped folder. Ripgrep, once it is in there, judges each name by itself.
    const parent = path.slice(0, path.lastIndexOf("/") + 1);
    if (parent && rules.ignores(parent)) return true;
    const { ignored, unignored } = rules.test(isFolder ? `${path}/` : path);
    return ignored ? false : unignored || undefined;
  };
}

/** One plain group, such as `*.{js,ts}`, which every version of ripgrep expands alike. */
function expandBraces(glob: string): string[] {
  return /^[^{}\\[]*\{[\w.-]+(?:,[\w.-]+){1,30}\}[^{}\\[]*$/.test(glob) ? alternativesOf(glob) : [glob];
}
