// Path patterns in a tree, so that a look-up costs the length of the path and not the number of patterns.
import { globSegments, overlaps, pathSegments, type Name } from "./segments.js";

export interface PatternTree<T> {
  /** The branches for plain names, by name. */
  plain: Map<string, PatternTree<T>>;
  /** The branches for names with wildcards, by their parts. */
  wild: Map<string, PatternTree<T>>;
  /** The name that leads here. */
  name: Name;
  /** The values of the patterns that end here. */
  here: Set<T>;
  /** The values of the patterns that end further down, with no `**` from here on. */
  below: Set<T>;
}

export interface Matches<T> {
  /** The values of the patterns that name the path, or a folder above it. */
  own: T[];
  /** The values of those that the call may reach besides: below the folder, or through the glob. */
  reached: T[];
}

export function buildPatternTree<T>(patterns: Iterable<readonly [Name[], T]>): PatternTree<T> {
  const root = newBranch<T>({ parts: [""] });
  for (const [segments, value] of patterns) {
    // After a `**`, a folder holds the rest of the pattern once it has the next name, as `.github` does `hooks`.
    const deep = segments.findLastIndex(({ repeats }) => repeats);
    let branch = root;
    for (const [index, name] of segments.entries()) {
      if (deep < 0 || index > deep + 1) branch.below.add(value);
      const children = name.parts.length === 1 ? branch.plain : branch.wild;
      const key = name.repeats ? "" : name.parts.join("/");
      if (!children.has(key)) children.set(key, newBranch(name));
      branch = children.get(key)!;
    }
    branch.here.add(value);
  }
  return root;
}

function newBranch<T>(name: Name): PatternTree<T> {
  return { plain: new Map(), wild: new Map(), name, here: new Set(), below: new Set() };
}

export function lookUp<T>(root: PatternTree<T>, path: string, recursive: boolean, glob?: string): Matches<T> {
  if (root.plain.size + root.wild.size === 0) return { own: [...root.here], reached: [] };
  const byPath = walk(root, pathSegments(path));
  const byGlob = glob === undefined ? undefined : walk(root, globSegments(glob));
  const inside = recursive ? [...(byGlob ?? byPath).ends].flatMap(({ below }) => [...below]) : [];
  return { own: byPath.found, reached: [...(byGlob?.found ?? []), ...inside] };
}

/** Follows every branch that the segments could take. */
function walk<T>(root: PatternTree<T>, segments: Name[]): { found: T[]; ends: Set<PatternTree<T>> } {
  const found = new Set<T>();
  function enter(branch: PatternTree<T> | undefined, into: Set<PatternTree<T>>): void {
    if (!branch || into.has(branch)) return;
    into.add(branch);
    for (const value of branch.here) found.add(value);
    // `**` also stands for no segment at all.
    enter(branch.wild.get(""), into);
  }

  let ends = new Set<PatternTree<T>>();
  enter(root, ends);
  for (const name of segments) {
    if (ends.size === 0) break;
    // A set that grows while it is read repeats the step until nothing is new.
    const next = name.repeats ? ends : new Set<PatternTree<T>>();
    for (const branch of ends) {
      if (branch.name.repeats) enter(branch, next);
      if (name.parts.length === 1) enter(branch.plain.get(name.parts[0]!), next);
      else for (const child of branch.plain.values()) if (overlaps(child.name, name)) enter(child, next);
      for (const child of branch.wild.values()) if (overlaps(child.name, name)) enter(child, next);
    }
    ends = next;
  }
  return { found: [...found], ends };
}
