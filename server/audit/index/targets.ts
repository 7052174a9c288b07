// The names that a call is found by, and their terms in the index. A change to either needs a migration that clears the
// stored filters.
import { isJsonObject, type JsonObject } from "../../json/value.js";
import type { FileFacts } from "../../targets/file/facts.js";
import { LONG_RUN_OF_MARKS } from "../../targets/file/path.js";
import { fold } from "../../targets/file/segments.js";
import { TARGET_TYPES } from "../../targets/registry.js";
import { isUnversionedFull, parsePayload } from "../compact.js";
import type { DecisionPayload } from "../stored.js";
import { termHash } from "./bloom.js";
import { commandsIn, guessedNames, isUndescribed, type Named } from "./guess.js";

export interface RecordedCall extends Pick<DecisionPayload, "request"> {
  input?: object;
}

/** The index holds only the start of a deep or long name. A search checks the rest against the payload. */
const TERM_LEVELS = 16;
const TERM_LENGTH = 256;

/** The targets that the policy saw. A call that has none, such as a blocked one, has those of its commands' text. */
export function targetsOf({ request, input }: RecordedCall): { targets: JsonObject[]; isGuessed: boolean } {
  const seen = isJsonObject(input) && request && Array.isArray(input.targets) ? input.targets : [];
  const isGuessed = seen.length === 0;
  // Of a target that came from a secret, the record keeps only `type` and `from`.
  const kept = seen.filter(isJsonObject).filter((target) => Object.keys(target).length > 2);
  return { targets: isGuessed ? commandsIn(request) : kept, isGuessed };
}

/** Where the targets don't say all that a call reaches, its text is searched for names too. */
export function namesOf(call: RecordedCall): Named[] {
  const { request, input } = call;
  const { targets, isGuessed } = targetsOf(call);
  const values = [request ? request.action?.arguments : input, request?.resource?.id];
  const guessed = isGuessed || targets.some(isUndescribed) ? guessedNames(values, targets, request) : [];
  const names: Named[] = [];
  for (const target of targets) addDeclaredNames(names, target);
  return names.concat(guessed).filter(({ name }) => !LONG_RUN_OF_MARKS.test(name));
}

export function storedNames(payload: string): Named[] {
  const call = parsePayload(payload);
  const names = namesOf(call);
  // Rows from before schema 4 have no working folder, and don't say whether a tool reaches below its path.
  const isSilent = isUnversionedFull(payload) && call.request?.environment?.cwd === undefined;
  return isSilent ? names.map((named) => ({ ...named, recursive: true })) : names;
}

function addDeclaredNames(names: Named[], target: JsonObject): void {
  if (target.type === "file") return void names.push(fileName(target as FileFacts));
  const type = TARGET_TYPES.get(target.type as string);
  for (const fact of type?.searchedBy ?? []) {
    for (const name of Array.isArray(target[fact]) ? target[fact] : [target[fact]]) {
      if (typeof name !== "string") continue;
      names.push({ name });
      if (type!.shortName) names.push({ name: type!.shortName(name) });
    }
  }
}

/** The enforcer adds the files that it finds on its disk for a glob or a folder, which the call did not name. */
function fileName({ path, glob, recursive, below, word }: FileFacts & { word?: string }): Named {
  const named = { name: path, glob, recursive };
  if (glob === undefined && word && /[*?]/.test(word))
    return { ...named, through: { by: "glob", name: word } };
  if (below) return { ...named, through: { by: "folder", name: path.slice(0, -below.length - 1) } };
  return named;
}

/** A path has a term for each folder above it, and one more if the call may reach what lies below it. */
export function termHashesOf(names: Named[]): number[] {
  const hashes = new Set<number>();
  for (const { name, glob, recursive } of names) {
    const terms = levelsOf(name);
    if (name.startsWith("/") && (recursive || glob)) terms.push(belowTerm(terms.at(-1)!));
    for (const term of terms) hashes.add(termHash(term));
  }
  return [...hashes];
}

/** A call that reaches the name has its own term, or that of a glob or a folder above it. */
export function termsThatReach(name: string): { own: string; above: string[] } {
  const levels = levelsOf(name);
  return { own: levels.at(-1)!, above: levels.slice(0, -1).map(belowTerm) };
}

function belowTerm(folder: string): string {
  return `below ${folder}`;
}

/** Each folder above a path, and last the name itself. */
function levelsOf(name: string): string[] {
  const start = fold(name).slice(0, TERM_LENGTH);
  if (!name.startsWith("/") || name === "/") return [start];
  const levels = ["/"];
  for (let end = 0; end >= 0 && levels.length <= TERM_LEVELS;) {
    end = start.indexOf("/", end + 1);
    levels.push(end < 0 ? start : start.slice(0, end));
  }
  return levels;
}
