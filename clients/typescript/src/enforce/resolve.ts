// The service reads a path as text. The enforcer is on the tool's disk, and tells it where the text leads.
import { resolve } from "node:path";
import type { Octroi } from "../client.js";
import { codeOf, messageOf } from "../errors.js";
import type { DecideRequest, ListedPath } from "../messages.js";
import { folderSpellings, realPaths, resolveLinks } from "./links.js";
import { compilePatterns } from "./patterns.js";
import { assertReadable, expandGlob, findMatches, limitedListing } from "./walk.js";

const MAX_OTHER_PATHS = 1000;

export interface Resolution {
  /** For `environment.resolved`. */
  resolved: Record<string, string[]>;
  /** Why each remaining path is left out of `resolved`. The service denies the call for it, on the record. */
  failures: Record<string, string>;
}

/** The request with its paths resolved. The named arguments are also replaced by their real paths. */
export async function withRealPaths(
  client: Octroi,
  request: DecideRequest,
  names: readonly string[],
): Promise<DecideRequest> {
  let listed = await client.listPaths(request);
  // Only the service can make a relative path absolute.
  const args = listed.arguments ?? request.action.arguments;
  if (args && request.action.method === "tools/call") {
    const real = await resolveLinks(args, names);
    const moved = names.filter((name) => JSON.stringify(real[name]) !== JSON.stringify(args[name]));
    if (moved.length > 0) {
      // The listed arguments hold the schema's defaults too, which must not pass for sent ones.
      const sent = {
        ...request.action.arguments,
        ...Object.fromEntries(moved.map((name) => [name, real[name]])),
      };
      request = { ...request, action: { ...request.action, arguments: sent } };
      listed = await client.listPaths(request);
    }
  }
  const { resolved } = await resolvePaths(listed.paths);
  return { ...request, environment: { ...request.environment, resolved } };
}

/** Finds the classified names below one of a listed path's places. `isPlain` says that no link leads there. */
export type FindBelow = (place: string, listed: ListedPath, isPlain: boolean) => Promise<string[]>;

/** Without `find`, a call that reads a folder counts as reading all that lies below it. */
export async function resolvePaths(paths: readonly ListedPath[], find?: FindBelow): Promise<Resolution> {
  const resolution: Resolution = { resolved: {}, failures: {} };
  const list = limitedListing();
  const spellings = folderSpellings();
  const findBelow: FindBelow = find ?? ((place, listed) => findMatches(place, compilePatterns(listed), list));

  /** Where the path's links lead, and the classified names that lie below it. */
  async function otherPaths(listed: ListedPath): Promise<string[]> {
    const { path, glob, search = [] } = listed;
    const others = new Set<string>();
    // A shell passes on a glob that matches nothing as it is.
    const spelled = glob ? [...(await expandGlob(path, list)), path.replace(/\\(.)/gs, "$1")] : [path];
    for (const spelling of spelled) {
      // `cd` takes `..` off the text before it follows links, and other programs after.
      const tidy = resolve(spelling);
      if (glob && isHiddenMatch(spelling, path)) others.add(assertReadable(tidy));
      const places = new Set([tidy]);
      for (const one of new Set([spelling, tidy]))
        for (const real of await realPaths(one, spellings)) places.add(real);
      // A pattern may name a folder by its link or by its real path, so each is searched.
      for (const place of places) {
        if (place !== tidy) others.add(assertReadable(place));
        if (search.length > 0)
          for (const hit of await findBelow(place, listed, places.size === 1)) others.add(hit);
      }
      if (others.size > MAX_OTHER_PATHS)
        throw new Error(`it leads to more than ${MAX_OTHER_PATHS} other paths`);
    }
    return [...others];
  }

  for (const listed of paths) {
    try {
      resolution.resolved[listed.path] = await otherPaths(listed);
    } catch (error) {
      resolution.failures[listed.path] = codeOf(error) ?? messageOf(error);
    }
  }
  return resolution;
}

/** With zsh's globdots a wildcard matches a name that starts with a dot. For `**` the whole folder is searched. */
function isHiddenMatch(match: string, glob: string): boolean {
  return !glob.includes("**") && match.split("/.").length > glob.split("/.").length;
}
