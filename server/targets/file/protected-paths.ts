// The grants' `except_write_paths`. They are matched here and not in the pack, because a write must not get
// past one by its letter case or through a glob.
import type { Subject } from "../../call.js";
import { buildPatternTree, lookUp } from "./pattern-tree.js";
import { HOME, PLACEHOLDER, placeholderValue } from "../placeholders.js";
import { pathSegments, patternSegments, type Name } from "./segments.js";

interface Write {
  path: string;
  glob?: string;
  /** Whether it can move, replace or remove what lies below a folder. */
  recursive: boolean;
}

/** The patterns, as written, that a write runs into. */
export type ProtectedPaths = (write: Write, subject: Subject, home: string | undefined) => string[];

/** Undefined when no grant has any. */
export function buildProtectedPaths(
  grants: readonly { except_write_paths?: readonly string[] }[],
): ProtectedPaths | undefined {
  if (!grants.some((grant) => grant.except_write_paths)) return undefined;
  const patterns = [...new Set(grants.flatMap((grant) => grant.except_write_paths ?? []))];
  const personal = patterns.filter((pattern) => pattern.includes("{"));
  const fixedTree = buildPatternTree(
    patterns
      .filter((pattern) => !pattern.includes("{"))
      .map((pattern) => [patternSegments(pattern), pattern]),
  );
  return ({ path, glob, recursive }, subject, home) => {
    const personalTree = buildPatternTree(personal.map((pattern) => [fill(pattern, subject, home), pattern]));
    const matches = [fixedTree, personalTree].map((tree) => lookUp(tree, path, recursive, glob));
    return [...new Set(matches.flatMap(({ own, reached }) => [...own, ...reached]))];
  };
}

/** A pattern whose placeholder has no value becomes the root, so that it stops every write. */
function fill(pattern: string, subject: Subject, home: string | undefined): Name[] {
  const valueOf = (name: string) => placeholderValue(name, subject);
  const above = pattern.startsWith(HOME) ? home : "/";
  if (above === undefined || [...pattern.matchAll(PLACEHOLDER)].some(([, name]) => !valueOf(name!)))
    return [];
  return [...pathSegments(above), ...patternSegments(pattern.replace(HOME, ""), (name) => valueOf(name)!)];
}
