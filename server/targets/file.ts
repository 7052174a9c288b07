import { z } from "zod";
import type { Call } from "../call.js";
import { valueAt } from "../json/pointer.js";
import { normalizePath, resolvePath } from "./path.js";
import { checkedText, InvalidTarget, targetType, type Facts, type Scope } from "./target.js";

/** The pack compares it with a target as plain text, so it must be written as a target would be. */
export const folder = checkedText((text) => {
  if (/[*{}]/.test(text.replaceAll("{tenant}", ""))) {
    return "takes no wildcard, and no placeholder but {tenant}; a folder covers all that is inside it";
  }
  const normal = normalizePath(text);
  return text === normal || (text === `${normal}/` && normal !== "/") ? undefined : `write it as ${normal}`;
});

export const file = targetType({
  options: {},
  keys: { grant: { paths: z.array(folder).optional().describe("Folders. {tenant} is the subject's.") } },
  likelyName: /^(?:\w*(?:path|file|filename|folder|directory|dir)s?|source|destination)$/i,
  prepare: ({ recursive }, scope) => ({
    derive(text, call) {
      const path = resolvePath(text, scope.server.root, call.environment);
      return { targets: describeFile({ path, recursive }, scope, call), normalized: path };
    },
  }),
});

/** How a call uses a file or a folder. */
export interface FileUse {
  /** Absolute and normalized. With `glob`, the folder above its first wildcard. */
  path: string;
  /** Absent when the tool's kind says it. `remove` is also the source of a move. */
  access?: "read" | "write" | "remove";
  /** Whether the call reaches all that lies below a folder. */
  recursive: boolean;
  /** An absolute pattern, as bash reads it: a backslash makes the next character literal. */
  glob?: string;
  /** The absolute spelling, if only the disk can say where it leads: `..` after a named folder. */
  unresolved?: string;
}

/** The file's target, and one for each other real path that the enforcer found for it. */
export function describeFile(
  use: FileUse,
  scope: Scope,
  { environment }: Pick<Call, "environment">,
): Facts[] {
  const { path, access, recursive, glob, unresolved } = use;
  const listed = glob ?? unresolved ?? path;
  const others = valueAt(environment?.resolved, [listed]) as string[] | undefined;
  if (environment?.resolved && !others)
    throw new InvalidTarget("names a path that could not be resolved on disk");
  const facts: Facts = {
    type: "file",
    path,
    sensitivity: scope.classification.ofPath(path, recursive || glob !== undefined),
    ...(access && { access }),
    ...(recursive && { recursive }),
    ...(glob !== undefined && { glob }),
    ...(unresolved !== undefined && !others && { unresolved }),
  };
  const describeOther = (other: string) =>
    describeFile({ path: normalizePath(other), access, recursive }, scope, {});
  return [facts, ...(others ?? []).flatMap(describeOther)];
}
