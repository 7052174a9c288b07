// Asks git which files one of its commands would read. These questions run no program that its settings name.
import { relative, resolve } from "node:path";
import type { Patterns, SearchCommand } from "../../typescript/src/enforce/index.js";
import { askGit, hasContent } from "../git.js";
import { isWithin } from "../paths.js";
import { hasOption } from "./options.js";

const WIDENING =
  /^--(?:no-index|no-exclude-standard|full-diff|follow|find-copies-harder|stdin|git-dir|work-tree|.*-pathspecs)$/;
const EVERY_COMMIT = /^(?:-g|--(?:all|branches|tags|remotes|glob|reflog|walk-reflogs|not))$/;
const OBJECT_ID = /^\^?[\da-f]{40,64}$/;
const CHANGED_NAMES = ["-z", "--name-only", "--no-renames"];

type Git = (args: string[], input?: string) => string;

/** The classified files and folders, by their absolute paths. Undefined if git can't say. */
export function gitNames(command: SearchCommand, patterns: Patterns): string[] | undefined {
  const { program, operands, folder } = command;
  if (!folder || hasOption(command, WIDENING)) return undefined;
  const git: Git = (args, input) => askGit(folder, args, input);
  try {
    const { top, revisions, paths } = parseOperands(git, operands);
    // Given a path outside the repository, `git diff` compares folders on disk.
    if (operands.some((word) => !isWithin(resolve(folder, word), top))) return undefined;
    const ask = (args: string[], input?: string) =>
      classifiedIn(git([...args, "--", ...paths], input), top, patterns);
    const listFiles = (...flags: string[]) => ask(["ls-files", "-z", "--full-name", ...flags]);
    const differFromIndex = (tree: string) => ask(["diff-index", "--cached", ...CHANGED_NAMES, tree]);

    function differFromHead(): string[] {
      try {
        return differFromIndex("HEAD");
      } catch {
        // Before the first commit, git compares the index with the empty tree.
        return differFromIndex(git(["hash-object", "-t", "tree", "--stdin"]).trim());
      }
    }

    const trees = revisions.map((id) => id.replace("^", ""));
    const indexed = listFiles("--recurse-submodules");
    const others = hasOption(command, /^--untracked$/) ? listFiles("--others", "--exclude-standard") : [];
    if (program === "git grep") return [...others, ...indexed, ...trees.flatMap(differFromIndex)];
    // A file that is the same on disk, in the index and in a commit is in no diff, now or after the next commit.
    const changed = [...others, ...changedOnDisk(git, indexed, top), ...differFromHead()];
    if (program === "git diff") return [...changed, ...trees.flatMap(differFromIndex)];
    const commits = git(["rev-list", ...historyOf(command, revisions), "--"]);
    return [
      ...changed,
      ...ask(["diff-tree", "--stdin", "-r", "-m", "--root", "--no-commit-id", ...CHANGED_NAMES], commits),
    ];
  } catch {
    return undefined;
  }
}

/** Operands that git can't read yet, such as a branch that is still to be fetched, narrow nothing. */
function parseOperands(git: Git, operands: string[]): { top: string; revisions: string[]; paths: string[] } {
  try {
    const [top, ...words] = git(["rev-parse", "--show-toplevel", ...operands])
      .slice(0, -1)
      .split("\n");
    const revisions = words.splice(
      0,
      [...words, ""].findIndex((word) => !OBJECT_ID.test(word)),
    );
    const paths = words.slice(words[0] === "--" ? 1 : 0);
    return {
      top: top!,
      revisions,
      paths: paths.every((path) => path.startsWith(":")) ? [":/", ...paths] : paths,
    };
  } catch (error) {
    if (operands.length === 0) throw error;
    return parseOperands(git, []);
  }
}

/** The arguments of `rev-list` for every commit that `git log` or `git show` could print. */
function historyOf(command: SearchCommand, revisions: string[]): string[] {
  if (hasOption(command, EVERY_COMMIT))
    return ["--all", "--reflog", ...revisions.map((id) => id.replace("^", ""))];
  const walks = command.program !== "git show" || hasOption(command, /^(?:-NUM|-n|--max-count|--do-walk)$/);
  return [...(walks ? [] : ["--no-walk"]), ...(revisions.length > 0 ? revisions : ["HEAD"])];
}

function changedOnDisk(git: Git, paths: string[], top: string): string[] {
  if (paths.length === 0) return [];
  const literals = paths.map((path) => `:(top,literal)${relative(top, path)}`);
  const staged = git(["ls-files", "-z", "--full-name", "--stage", "--recurse-submodules", "--", ...literals]);
  const entries = [...staged.matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g)].map(([, id, name]) => ({
    id: id!,
    file: resolve(top, name!),
  }));
  return paths.filter((path) => {
    const own = entries.filter(({ file }) => isWithin(file, path));
    return own.length === 0 || own.some(({ file, id }) => !hasContent(file, id));
  });
}

function classifiedIn(names: string, top: string, patterns: Patterns): string[] {
  const hits = new Set<string>();
  for (const name of names.split("\0").filter(patterns.mayEndIn)) {
    const segments = name.split("/");
    for (let index = 0; index < segments.length; index++) {
      const path = patterns.mayEndIn(segments[index]!) && resolve(top, ...segments.slice(0, index + 1));
      if (path && patterns.match(path, index < segments.length - 1)) hits.add(path);
    }
  }
  return [...hits];
}
