// Finds the classified names that a built-in tool or a command would open below a folder.
import {
  compilePatterns,
  type FindBelow,
  findMatches,
  type SearchCommand,
} from "../../typescript/src/enforce/index.js";
import { isWithin } from "../paths.js";
import { gitNames } from "./git.js";
import { grepOpens } from "./grep.js";
import { keptListing } from "./listing.js";
import { ripgrepOpens } from "./ripgrep.js";

/** For one call. `own` is how the agent's tool may search; the service reads a shell's commands. */
export function finder(own?: SearchCommand[]): FindBelow {
  const asked = new Map<string, string[] | undefined>();
  const entries = { count: 0 };

  return async (place, listed, isPlain) => {
    const patterns = compilePatterns(listed);
    const list = keptListing(place, listed.search!, patterns, entries);

    async function hitsOf(reader?: SearchCommand): Promise<string[]> {
      if (reader?.program === "rg") return findMatches(place, patterns, list, ripgrepOpens(reader, place));
      if (reader?.program === "grep") return findMatches(place, patterns, list, grepOpens(reader, place));
      const key = JSON.stringify(reader);
      if (reader && !asked.has(key)) asked.set(key, gitNames(reader, patterns));
      return (
        asked.get(key)?.filter((path) => path !== place && isWithin(path, place)) ??
        findMatches(place, patterns, list)
      );
    }

    // Behind a link, a program knows a file by one path and its rules by another.
    const readers = isPlain ? (own ?? listed.readers ?? []) : [];
    const hits = readers.length > 0 ? [] : await hitsOf();
    for (const reader of readers) hits.push(...(await hitsOf(reader)));
    list.save();
    return hits;
  };
}
