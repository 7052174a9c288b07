// What ripgrep opens: globs come first, then ignore files, then types, and last of all hidden names are skipped.
import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Opens, SearchCommand } from "../../typescript/src/enforce/index.js";
import { homeFolder, isWithin } from "../paths.js";
import { compileRules, type Verdict } from "./ignore-rules.js";
import { memoize } from "./memoize.js";
import { hasOption, valuesOf } from "./options.js";

const WIDENING = /^(?:-L|--follow|--ignore-file.*|--type-(?:add|clear))$/;
const WIDENING_CONFIG =
  /^\s*(?:--(?:no-ignore|unrestricted|ignore-file|i?glob(?!=!)|type|follow)|-\w*[gtuL])/m;
/** Ripgrep matches its rules against a path as it is spelled. */
const UNTIDY_PATH = /.\/\.\.?(?:\/|$)|\/\//;

/** The endings of the common types, in lower case. Any other type may hold any file. */
export const TYPES: Record<string, RegExp> = {
  c: /\.(?:[ch](?:\.in)?|cats)$/,
  cpp: /\.(?:(?:[ch]|[ch]pp|[ch]xx|cc|hh)(?:\.in)?|inl)$/,
  css: /\.s?css$/,
  go: /\.go$/,
  html: /\.(?:html?|ejs)$/,
  java: /\.(?:java|jspx?|properties)$/,
  js: /\.(?:[cm]?js|jsx|vue)$/,
  json: /\.(?:json|sarif|lock)$/,
  md: /\.(?:markdown|md|mdown|mdwn|mdx|mkdn?)$/,
  py: /\.pyi?$/,
  rust: /\.rs$/,
  ts: /\.(?:[cm]?ts|tsx)$/,
  yaml: /\.ya?ml$/,
};

/** Undefined if it may open anything. */
export function ripgrepOpens(rg: SearchCommand, root: string): Opens | undefined {
  const config = textOf(process.env.RIPGREP_CONFIG_PATH);
  if (
    hasOption(rg, WIDENING) ||
    WIDENING_CONFIG.test(config) ||
    rg.operands.some((path) => UNTIDY_PATH.test(path))
  )
    return undefined;
  const opensHidden =
    hasOption(rg, /^(?:-\.|--hidden)$/) ||
    valuesOf(rg, /^(?:-u|--unrestricted)$/).length > 1 ||
    /--hidden|-\w*\./.test(config);
  const types = valuesOf(rg, /^(?:-t|--type)$/);
  const byGlobs = globsOf(rg, root);
  const byIgnoreFiles = ignoreFilesOf(rg, root);

  function opensName(path: string, isFolder: boolean): boolean {
    const chosen = byGlobs(path, isFolder);
    if (chosen !== undefined) return chosen;
    const listed = byIgnoreFiles(path, isFolder);
    if (listed === false) return false;
    if (isFolder || types.length === 0) return listed ?? (opensHidden || !basename(path).startsWith("."));
    return types.some((type) => !Object.hasOwn(TYPES, type) || TYPES[type]!.test(path.toLowerCase()));
  }

  const opens: Opens = memoize(
    (path, isFolder) => path === root || (opens(dirname(path), true) && opensName(path, isFolder)),
  );
  return opens;
}

/** A glob is an ignore rule turned round. The last match wins, and one that includes leaves out all other files. */
function globsOf(rg: SearchCommand, root: string): Verdict {
  const globs = [...valuesOf(rg, /^(?:-g|--glob)$/), ...valuesOf(rg, /^--iglob$/)].reverse();
  const anchors =
    rg.folder !== undefined &&
    isWithin(root, rg.folder) &&
    !rg.operands.some((path) => path.startsWith(".."));
  const anyCase = hasOption(rg, /^--(?:iglob|glob-case-insensitive)$/);
  const verdicts = globs.map((glob) =>
    glob.startsWith("!")
      ? compileRules([glob.replace(/^!(?:!.*)?/s, "")], { skips: true, anchors })
      : compileRules([`!${glob}`], { skips: true, anchors }, anyCase),
  );
  // Ripgrep takes a blank glob, or one that starts with `#`, for no glob at all.
  const includes = globs.some((glob) => /^[^!#\s\\]/.test(glob));
  return (path, isFolder) =>
    firstVerdict(verdicts, relative(anchors ? rg.folder! : "/", path), isFolder) ??
    (includes && !isFolder ? false : undefined);
}

/** Each kind of ignore file beats the kinds after it, with the option that turns it off. */
const IGNORE_FILES = {
  ".rgignore": "dot",
  ".ignore": "dot",
  ".gitignore": "vcs",
  ".git/info/exclude": "vcs|exclude",
};

function ignoreFilesOf(rg: SearchCommand, root: string): Verdict {
  const heeds = (kind: string) =>
    !hasOption(rg, new RegExp(`^(?:-u|--unrestricted|--no-ignore(?:-(?:${kind}))?)$`));
  const global = globalIgnoreFile();
  const namesIn = memoize((folder: string) =>
    [".git", ...Object.keys(IGNORE_FILES)].filter((name) => existsSync(`${folder}/${name}`)),
  );
  const rulesIn = memoize((file: string, folder: string, skips: boolean, anchors: boolean): Verdict => {
    // The same command could write the file that a link leads to.
    const text = file !== global && lstatSync(file).isSymbolicLink() ? "!*" : textOf(file);
    const verdict = compileRules(text.split("\n"), { skips, anchors });
    return (path, isFolder) => verdict(path.slice(folder.length).replace(/^\//, ""), isFolder);
  });

  /** For a folder's entries, the nearest file's first. Git's files skip names only in their own repository. */
  const verdictsIn = memoize((folder: string): Verdict[] => {
    const folders = [folder];
    while (folders.at(-1) !== "/") folders.push(dirname(folders.at(-1)!));
    const top = folders.find((each) => namesIn(each).includes(".git"));
    const verdicts = Object.entries(IGNORE_FILES).flatMap(([name, kind]) =>
      folders
        .filter((each) => namesIn(each).includes(name))
        .map((each) => {
          const isAbove = !isWithin(each, root);
          const applies = kind === "dot" || (top !== undefined && isWithin(each, top));
          // Some versions misplace the anchored lines of a file above the searched folder.
          return rulesIn(
            `${each}/${name}`,
            each,
            applies && heeds(isAbove ? `${kind}|parent` : kind),
            !isAbove,
          );
        }),
    );
    verdicts.push(rulesIn(global, top ?? "/", top !== undefined && heeds("vcs|global"), false));
    return verdicts;
  });

  return (path, isFolder) => firstVerdict(verdictsIn(dirname(path)), path, isFolder);
}

function firstVerdict(verdicts: Verdict[], path: string, isFolder: boolean): boolean | undefined {
  return verdicts.reduce<boolean | undefined>(
    (found, verdict) => found ?? verdict(path, isFolder),
    undefined,
  );
}

function globalIgnoreFile(): string {
  const home = homeFolder();
  const folder = join(process.env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const settings = [join(home, ".gitconfig"), join(folder, "config")].map(textOf).join("\n");
  return (
    /^\s*excludesfile\s*=\s*(.*\S)/im.exec(settings)?.[1]!.replaceAll("~", home) ?? join(folder, "ignore")
  );
}

/** Ripgrep stops reading at a line that is not UTF-8. */
export function textOf(file = ""): string {
  const stats = file ? statSync(file, { throwIfNoEntry: false }) : undefined;
  if (stats?.isFIFO()) throw new Error(`${file} is a pipe`);
  return stats?.isFile() ? readFileSync(file, "utf8").replace(/^.*\uFFFD[^]*/m, "") : "";
}
