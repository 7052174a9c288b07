// What the sandbox needs to know of a git repository. The agent may have written any of it.
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Sandbox } from "../../typescript/src/messages.js";
import { trackedFiles } from "../git.js";
import { repositoryOf, isWithin } from "../paths.js";
import { readText } from "../setup/read.js";
import { covers, matcherOf } from "./patterns.js";

/** Settings by which git runs a program, or reads more settings. */
const RUNS_PROGRAM =
  /\[\s*include|fsmonitor|sshcommand|askpass|helper|gitproxy|uploadpack|alternaterefs|worktreeconfig|ext::|\bvcs\b/i;
/** The hooks that git may run when it only reads from a remote. */
const FETCH_HOOKS = ["reference-transaction", "pre-auto-gc", "post-index-change"];

/** The folders in which a fetch writes files. Git never overwrites a loose object. */
const FETCH_WRITES = /^(?:(?:info|logs|refs|reftable|worktrees)(?:\/|$)|objects(?:\/(?:info|pack)\b.*)?$)/;

export interface GitFolders {
  /** A worktree's own folder, inside the main repository's. */
  own: string;
  common: string;
}

/** Undefined unless `top` is a plain checkout or a worktree that its main repository knows. */
export function gitFoldersOf(top: string): GitFolders | undefined {
  const dotGit = join(top, ".git");
  const pointer = (file: string) =>
    resolve(
      dirname(file),
      readText(file)
        ?.replace(/^gitdir: /, "")
        .trim() ?? ".",
    );
  if (statSync(dotGit, { throwIfNoEntry: false })?.isDirectory())
    return existsSync(join(dotGit, "commondir")) ? undefined : { own: dotGit, common: dotGit };
  const own = pointer(dotGit);
  const common = pointer(join(own, "commondir"));
  return dirname(own) === join(common, "worktrees") && pointer(join(own, "gitdir")) === dotGit
    ? { own, common }
    : undefined;
}

export function commonGitFolder(folder: string): string | undefined {
  const top = repositoryOf(folder);
  return top && gitFoldersOf(top)?.common;
}

/** For a worktree, its main repository's git folder, which a commit writes. */
export function mainGitFolders(folder: string): string[] {
  const top = repositoryOf(folder);
  const { own, common } = (top && gitFoldersOf(top)) || {};
  return common && own !== common ? [common] : [];
}

/** A classified folder that holds a tracked file, in the repository around `cwd`. */
export function trackedClosedFolder(cwd: string, { unreadable = [] }: Sandbox): string | undefined {
  const top = repositoryOf(cwd);
  const rules = unreadable.map(({ paths, except }) => [matcherOf(paths), matcherOf(except)] as const);
  const folders = new Set([...(top ? trackedFiles(top).keys() : [])].map((path) => dirname(path)));
  return [...folders].find((path) => rules.some(([paths, except]) => paths.test(path) && !except.test(path)));
}

/** Whether git, run in `cwd` outside the sandbox, might obey a file that was written inside it. */
export function isUntrustedRepository(
  cwd: string,
  commonAtStart: string | undefined,
  readOnly?: string[],
): boolean {
  const top = repositoryOf(cwd);
  // Git takes a folder with a HEAD for a bare repository.
  for (let folder = cwd; folder !== dirname(folder) && isWithin(folder, top ?? "/"); folder = dirname(folder))
    if (existsSync(join(folder, "HEAD"))) return true;
  if (!top) return false;
  const common = gitFoldersOf(top)?.common;
  if (!common || common !== commonAtStart || !existsSync(join(common, "HEAD"))) return true;

  const config = readText(join(common, "config")) ?? "";
  const hookFolders = [...config.matchAll(/hookspath\s*=\s*(.*)/gi)].map(([, path]) =>
    resolve(top, path!.trim()),
  );
  return (
    RUNS_PROGRAM.test(config) ||
    existsSync(join(common, "modules")) ||
    misleadsFetch(common) ||
    hookFolders.some((folder) => !covers(readOnly, folder)) ||
    [join(common, "hooks"), ...hookFolders].some((folder) =>
      FETCH_HOOKS.some((name) => existsSync(join(folder, name))),
    )
  );
}

/** A fetch writes through a link such as FETCH_HEAD, and takes a URL from any file in `remotes` or `branches`. */
function misleadsFetch(common: string, folder = ""): boolean {
  return readdirSync(join(common, folder), { withFileTypes: true }).some((entry) => {
    const path = join(folder, entry.name).toLowerCase();
    if (entry.isSymbolicLink()) return path !== "hooks";
    if (!entry.isDirectory()) return false;
    if (path === "remotes" || path === "branches") return readdirSync(join(common, entry.name)).length > 0;
    return FETCH_WRITES.test(path) && misleadsFetch(common, join(folder, entry.name));
  });
}
