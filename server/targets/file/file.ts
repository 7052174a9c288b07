import { z } from "zod";
import { type Call, exceeds } from "../../call.js";
import { valueAt } from "../../json/pointer.js";
import { highest, UNCLASSIFIED } from "../classification.js";
import { advice } from "./advice.js";
import { facts, type FileFacts } from "./facts.js";
import { homeOf, normalizePath, resolvePath } from "./path.js";
import { sampling } from "./sampling.js";
import { withHiddenNames } from "./segments.js";
import { HOME, PLACEHOLDER } from "../placeholders.js";
import { checkedText, InvalidTarget, targetType, type Facts, type Scope } from "../target.js";

export const folder = checkedText((text) =>
  /[*{}]/.test(text) ? "takes no placeholder and no wildcard" : spellingFault(text),
);

const pathPattern = checkedText((text) => {
  const inHome = text === HOME || text.startsWith(`${HOME}/`);
  if (/[{}]/.test(text.slice(inHome ? HOME.length : 0).replace(PLACEHOLDER, "")))
    return "the placeholders are {tenant}, {subject}, {subject.NAME} and a leading {home}; for alternatives, list several paths";
  if (/[^/]\*\*|\*\*[^/]/.test(text)) return "** must be a whole segment";
  if (text.startsWith("*")) return `must start with /, as in /**/${text.replace(/^\*\*\//, "")}`;
  if (/^~(?:\/|$)/.test(text)) return `starts with ~; write it as "${HOME}${text.slice(1)}"`;
  return inHome ? spellingFault(`/${text}`)?.replace(`/${HOME}`, HOME) : spellingFault(text);
});

/** The pack compares a path in the settings with a target as text, so it must be written as a target would be. */
function spellingFault(text: string): string | undefined {
  const normal = normalizePath(text);
  return text === normal || (text === `${normal}/` && normal !== "/") ? undefined : `write it as ${normal}`;
}

const patterns = z.array(pathPattern).optional();

/** In classification a placeholder stands for any name, so it would leave out everyone's files. */
export const exceptions = z.array(
  pathPattern.refine((text) => text.search(PLACEHOLDER) < 0, "takes no placeholder but a leading {home}"),
);

export const file = targetType({
  facts,
  searchedBy: ["path"],
  options: {},
  keys: {
    grant: {
      paths: patterns.describe("Folders or files. They take *, ** and placeholders such as {subject}."),
      write_paths: patterns.describe("Where a command may write. If given, tools write only here too."),
      except_write_paths: patterns.describe("What the grant never writes, moves or removes."),
    },
    classification: { paths: patterns },
  },
  prepare: ({ recursive }, scope) => ({
    derive(text, call) {
      const path = resolvePath(text, scope.server.root, call.environment);
      return { targets: describeFile({ path, recursive }, scope, call), normalized: path };
    },
  }),
  sampling,
  advice,
});

/** How a call uses a file or a folder. */
export interface FileUse extends Omit<FileFacts, "below" | "protected_by" | "named_sensitivity"> {
  recursive: boolean;
  /** Set when git writes only the files that it tracks, none of which is inside a `.git`. */
  tracked?: boolean;
  /** Set when the glob stands only for those of its matches that are links. */
  linksOnly?: boolean;
}

const IN_GIT_FOLDER = /\/\.git(?:\/|$)/i;

/** The file's target, and one for each other real path that the enforcer found for it. */
export function describeFile(use: FileUse, scope: Scope, call: Call): Facts[] {
  const { path, access, recursive, glob, unresolved } = use;
  const listed = glob ?? unresolved ?? path;
  const others = valueAt(call.environment?.resolved, [listed]) as string[] | undefined;
  if (call.environment?.resolved && !others)
    throw new InvalidTarget("names a path that could not be resolved on disk");
  const named = (each: FileUse) => withNamedLevel(factsOf(each, scope, call), use, scope, call);
  if (!others) return [named(use)];
  const uses = [
    { path, glob, linksOnly: use.linksOnly },
    ...others.map((other) => ({ path: normalizePath(other) })),
  ];
  return uses.map((each) => {
    const found = named({ ...each, access, recursive, tracked: use.tracked });
    if (recursive && each.path.startsWith(`${path}/`)) found.below = each.path.slice(path.length + 1);
    return found;
  });
}

/** `found` is the file that a command uses, a real path of it, or something below it. */
function withNamedLevel(
  found: Facts & FileFacts,
  use: FileUse,
  { classification }: Scope,
  call: Call,
): Facts {
  if (!use.access || !exceeds(found.sensitivity!, UNCLASSIFIED)) return found;
  // Without its stars, a glob is a name that it matches, as `.env*` is `.env`.
  const spelled = use.glob?.replace(/\\(.)|\*/gs, "$1") ?? use.path;
  const path = `${found.path}/`.startsWith(`${use.path}/`) ? spelled : found.path;
  const own = classification.ofPath(path, false, { home: homeOf(call.environment) });
  const level = highest(call.resource?.sensitivity, own);
  if (exceeds(found.sensitivity!, level)) found.named_sensitivity = level;
  return found;
}

function factsOf(
  use: FileUse,
  { classification, protectedPaths, kind }: Scope,
  call: Call,
): Facts & FileFacts {
  const { path, access, recursive, unresolved } = use;
  const home = homeOf(call.environment);
  // A shell may be set to let `*` match hidden names. An enforcer that resolves paths lists those that it would.
  const glob = use.glob && (call.environment?.resolved ? use.glob : withHiddenNames(use.glob));
  const found: Facts & FileFacts = {
    type: "file",
    path,
    sensitivity: classification.ofPath(path, recursive, { glob: use.linksOnly ? undefined : glob, home }),
  };
  if (access) found.access = access;
  if (recursive) found.recursive = true;
  if (glob !== undefined) found.glob = use.glob;
  if (unresolved !== undefined) found.unresolved = unresolved;
  if (protectedPaths && (access ?? kind) !== "read") {
    const write = { path, glob, recursive: recursive || access === "remove" };
    const sparesGit = use.tracked && !IN_GIT_FOLDER.test(path);
    found.protected_by = protectedPaths(write, call.subject, home).filter(
      (pattern) => !(sparesGit && IN_GIT_FOLDER.test(pattern)),
    );
  }
  return found;
}
