import { posix } from "node:path";
import { unescape } from "node:querystring";
import type { Environment } from "../../call.js";
import { messageOf } from "../../errors.js";
import { InvalidTarget } from "../target.js";

const MAX_PATH_LENGTH = 4096;

/** Spellings that some tool would read as another path than the one decided on. */
const AMBIGUOUS: readonly (readonly [RegExp, string])[] = [
  [/[\p{Cc}\p{Cs}]/u, "holds a control character or broken Unicode"],
  [/\\/, "holds a backslash; separate folders with /"],
  [/^\s|\s$/, "starts or ends with white space"],
  [/^~(?!\$)/, "starts with ~; spell the folder out"],
  [/^(?:file:|[a-z]:\/|[a-z][a-z\d+.-]*:\/\/)/i, "must be a POSIX path, not a URL or a drive"],
  [/%2f|%5c|%00|(?:^|\/)(?:%2e|\.%2e|%2e\.|%2e%2e)(?:\/|$)/i, "holds a percent-encoded dot or separator"],
];

/** Comparing names sorts each run of combining marks, in time that is the square of its length. */
export const LONG_RUN_OF_MARKS = /[\p{M}\p{Default_Ignorable_Code_Point}\uff9e\uff9f]{31}/u;

const UNTIDY = /\/\.{0,2}(?:\/|$)/;

/** The absolute path with no `.`, `..`, doubled or trailing slash. The disk is never consulted. */
export function normalizePath(text: string, root?: string): string {
  if (text === "") throw new InvalidTarget("is empty");
  if (text.length > MAX_PATH_LENGTH) throw new InvalidTarget(`is longer than ${MAX_PATH_LENGTH} characters`);
  if (LONG_RUN_OF_MARKS.test(text)) throw new InvalidTarget("has more than 30 combining marks in a row");
  refuseAmbiguous(text);
  if (text.startsWith("/")) {
    if (!UNTIDY.test(text)) return text;
  } else if (root === undefined) {
    throw new InvalidTarget("must be an absolute path");
  }
  // Resolving can uncover a spelling, as in `/a/.. /.`
  return refuseAmbiguous(posix.resolve(root ?? "/", text));
}

/** As `normalizePath`, for a path that a call names: `~` is its `home`, and its `cwd` comes before `root`. */
export function resolvePath(text: string, root: string | undefined, { cwd, home }: Environment = {}): string {
  if (home !== undefined && /^~(?:\/|$)/.test(text))
    return normalizePath(folder(home, "home") + text.slice(1));
  return normalizePath(text, cwd === undefined || text.startsWith("/") ? root : folder(cwd, "working"));
}

/** The path that a tool would most likely take a text for. Unlike `resolvePath`, it refuses no spelling. */
export function guessPath(
  text: string,
  root: string | undefined,
  { cwd, home = "/" }: Environment = {},
): string | undefined {
  if (text === "" || text.length > MAX_PATH_LENGTH || LONG_RUN_OF_MARKS.test(text)) return undefined;
  const path = /^file:/i.test(text) ? unescape(text.replace(/^file:(?:\/\/[^/]*)?/i, "")) : text.trim();
  if (path.startsWith("/") && !UNTIDY.test(path)) return path;
  return posix.resolve(
    "/",
    cwd ?? root ?? "",
    path.replace(/^~(?=\/|$)/, () => home),
  );
}

/** The request's home folder, normalized. One that is no POSIX path counts as missing. */
export function homeOf({ home }: Environment = {}): string | undefined {
  try {
    return home === undefined ? undefined : normalizePath(home);
  } catch {
    return undefined;
  }
}

function folder(path: string, which: string): string {
  try {
    return normalizePath(path);
  } catch (error) {
    throw new InvalidTarget(`depends on the ${which} folder, which ${messageOf(error)}`);
  }
}

function refuseAmbiguous(path: string): string {
  for (const [spelling, fault] of AMBIGUOUS) if (spelling.test(path)) throw new InvalidTarget(fault);
  return path;
}
