// The filter on what a call acts on.
import { posix } from "node:path";
import { z } from "zod";
import { buildPatternTree, lookUp } from "../../targets/file/pattern-tree.js";
import { fold, pathSegments } from "../../targets/file/segments.js";
import type { IndirectReach, Named } from "../index/guess.js";
import { storedNames } from "../index/targets.js";

/** How a call reaches a target: true if it names it, and undefined if it does not reach it. */
export type Reach = true | IndirectReach | undefined;

const CLOSEST_FIRST = ["spelling", "glob", "folder"];

export const targetSchema = z
  .string()
  .max(4096)
  .refine((text) => !text.includes("://"), "expected a host such as example.com, not a URL")
  .refine((text) => !/^(?:~|\.\.?)(?:\/|$)/.test(text), "expected an absolute path")
  .transform((text) => (text.startsWith("/") ? posix.resolve(text) : text));

/** Gives the closest way in which a stored call reaches the target. */
export function reachOf(target: string): (payload: string) => Reach {
  const folded = fold(target);
  const byName = target.startsWith("/")
    ? pathReach(target)
    : ({ name }: Named) => fold(name) === folded || undefined;
  const rank = (reach: true | IndirectReach): number =>
    reach === true ? -1 : CLOSEST_FIRST.indexOf(reach.by);
  return (payload) =>
    storedNames(payload)
      .flatMap((named) => byName(named) ?? [])
      .sort((a, b) => rank(a) - rank(b))[0];
}

/** A path is reached as a classified one is, so the record finds a call wherever a rule on that path would. */
function pathReach(target: string): (named: Named) => Reach {
  const tree = buildPatternTree([[pathSegments(target), true]]);
  const folder = posix.join(target.normalize("NFC"), "/");
  return ({ name, glob, recursive = false, through }) => {
    if (!name.startsWith("/")) return undefined;
    const { own, reached } = lookUp(tree, name, recursive, glob);
    if (own.length > 0)
      return through ?? (`${name.normalize("NFC")}/`.startsWith(folder) || { by: "spelling", name });
    if (reached.length === 0) return undefined;
    return glob === undefined ? (through ?? { by: "folder", name }) : { by: "glob", name: glob };
  };
}
