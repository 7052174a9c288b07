// Finds the repositories and classified files on a person's machine. A sandbox on Linux masks files, not patterns.
import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sandbox } from "../../typescript/src/messages.js";
import { homeFolder, repositoryOf, isWithin } from "../paths.js";
import type { Survey } from "../setup/record.js";
import { hasContent, trackedFiles } from "../git.js";
import { covers, expandHome, matcherOf } from "./patterns.js";
import { KNOWN_SECRET_VARIABLES, secretVariables } from "./variables.js";

/** How many levels are searched outside a repository, and how many names in all. The agent's start waits for this. */
const MAX_DEPTH = 3;
const MAX_NAMES = 200_000;
const SKIPPED_IN_REPOSITORY = /^(?:\.git|node_modules|\.?venv|target)$/;
const SKIPPED_ELSEWHERE = /^(?:\..*|node_modules|Library)$/;

/** What `earlier` found stays for as long as it exists, so that agents in different projects agree. */
export function surveyMachine(policy: Sandbox, folder: string, earlier?: Survey): Survey {
  const rules = (policy.unreadable ?? []).map(
    ({ paths, except }) => [matcherOf(paths), matcherOf(except)] as const,
  );
  const isMatched = (path: string) => rules.some(([paths]) => paths.test(path));
  const isClassified = (path: string) =>
    rules.some(([paths, except]) => paths.test(path) && !except.test(path));

  const project = [repositoryOf(folder), folder].find((path) => path && covers(policy.writable, path));
  const projects = [project ?? [], earlier?.repositories ?? []].flat();
  const others = [homeFolder(), ...projectFolders(policy).map(expandHome)];
  const { matches, repositories } = walk(projects, others, isMatched);
  const known = [...(earlier?.secrets ?? []), ...(earlier?.tracked ?? [])];
  const found = sorted([...matches, ...known.filter(isMatched)]).filter((path) => existsSync(path));

  const classified = sorted(found.filter(isClassified).map((path) => realpathSync(path)));
  const tracked = trackedAmong(classified, repositories, earlier);
  const secrets = classified.filter((path) => !tracked.some((file) => isWithin(file, path)));
  const folders = new Set(secrets);
  return {
    secrets: secrets.filter((path) => !folders.has(dirname(path))),
    tracked,
    excepted: found.filter((path) => !isClassified(path)),
    repositories,
    variables: sorted([...(earlier?.variables ?? []), ...secretVariables(KNOWN_SECRET_VARIABLES)]),
  };
}

/** Where projects lie: `{home}/projects` for the pattern `{home}/projects/*`. */
export function projectFolders({ writable = [] }: Sandbox): string[] {
  return sorted(
    writable.filter((pattern) => pattern.includes("*")).map((pattern) => pattern.replace(/\/[^/]*\*.*/s, "")),
  );
}

function walk(projects: string[], others: string[], isMatched: (path: string) => boolean) {
  const matches: string[] = [];
  const repositories = new Set<string>();
  const searched = new Map<string, number>();
  let names = 0;

  function search(folder: string, depth: number): void {
    if (depth <= (searched.get(folder) ?? 0) || names > MAX_NAMES) return;
    const entries = entriesOf(folder);
    names += entries.length;
    if (folder !== homeFolder() && entries.some(({ name }) => name === ".git")) repositories.add(folder);
    const left = repositories.has(folder) ? Infinity : depth;
    searched.set(folder, left);
    const skipped = left === Infinity ? SKIPPED_IN_REPOSITORY : SKIPPED_ELSEWHERE;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (isMatched(path)) matches.push(path);
      if (entry.isDirectory() && !skipped.test(entry.name)) search(path, left - 1);
    }
  }

  for (const folder of projects) search(folder, folder === homeFolder() ? MAX_DEPTH : Infinity);
  for (const folder of others) search(folder, MAX_DEPTH);
  const stillThere = projects.filter((top) => existsSync(join(top, ".git")));
  return { matches, repositories: sorted([...repositories, ...stillThere]) };
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // What the person can't list is gone, or is not theirs.
    return [];
  }
}

/** An agent can put a path in the index without reading it. So once it has had the chance, the content must be there too. */
function trackedAmong(paths: string[], repositories: string[], earlier?: Survey): string[] {
  const isNew = (path: string) =>
    !earlier?.secrets.includes(path) && !earlier?.repositories.some((top) => isWithin(path, top));
  return sorted(
    repositories.flatMap((top) => {
      const inside = paths.filter((path) => isWithin(path, top));
      const index = inside.length > 0 ? indexOf(top) : undefined;
      return inside.filter(
        (path) =>
          index!.has(path) &&
          (isNew(path) || earlier?.tracked.includes(path) || hasContent(path, index!.get(path)!)),
      );
    }),
  );
}

function indexOf(top: string): Map<string, string> {
  try {
    return trackedFiles(top);
  } catch {
    // Where git can't say, every classified file is closed.
    return new Map();
  }
}

function sorted(paths: string[]): string[] {
  return [...new Set(paths)].sort();
}
