// The names that a call is found by. A name that starts with a slash is a path; any other is in lower case.
import { posix } from "node:path";
import type { Call } from "../../call.js";
import { isJsonObject, type Json } from "../../json/value.js";
import { TARGET_TYPES } from "../../targets/registry.js";
import { parsePayload } from "../compact.js";

/** The index holds only the start of a deep or long name. A search checks the rest against the payload. */
const TERM_LEVELS = 16;
const TERM_LENGTH = 256;
const MAX_GUESSED_LENGTH = 4096;

const UNTIDY_PATH = /\/\.{0,2}(?:\/|$)|[^ -~]/;
const WEB_URL = /^(?:http|ws|ftp)s?:\/\/([^/?#\\]{1,300})(?:[/?#\\]|$)/i;
const ADDRESS = /^[^\s@]+@[^\s@]+$/;

export function targetName(text: string): string {
  if (!text.startsWith("/")) return text.toLowerCase();
  return UNTIDY_PATH.test(text) ? posix.resolve(text.normalize("NFC")) : text;
}

/** The targets that the policy saw. A call that was stopped earlier, or has no manifest, is judged by its looks. */
export function targetNames({ request, input }: { request?: Partial<Call>; input?: object }): string[] {
  const targets = isJsonObject(input) && request && Array.isArray(input.targets) ? input.targets : [];
  const names =
    targets.length > 0
      ? targets.flatMap(declaredNames)
      : guessedNames([request ? request.action?.arguments : input, request?.resource?.id], []);
  return names.map(targetName);
}

function declaredNames(target: Json): string[] {
  if (!isJsonObject(target)) return [];
  const type = TARGET_TYPES.get(target.type as string);
  const names =
    type?.searchedBy.flatMap((fact) => target[fact]).filter((name) => typeof name === "string") ?? [];
  return names.flatMap((name) => (type?.shortName ? [name, type.shortName(name)] : name));
}

function guessedNames(value: unknown, names: string[]): string[] {
  if (typeof value === "object" && value !== null) {
    for (const item of Object.values(value)) guessedNames(item, names);
  } else if (typeof value === "string" && value.length <= MAX_GUESSED_LENGTH) {
    const authority = WEB_URL.exec(value)?.[1];
    if (authority) names.push(authority.replace(/^.*@|\.?(?::\d*)?$/g, ""));
    else if (value.startsWith("/")) names.push(value);
    else if (ADDRESS.test(value)) names.push(value, value.slice(value.indexOf("@") + 1));
  }
  return names;
}

export function isOnTarget(payload: string, wanted: string): boolean {
  const folder = wanted === "/" ? wanted : `${wanted}/`;
  return targetNames(parsePayload(payload)).some(
    (name) => name === wanted || (wanted[0] === "/" && name.startsWith(folder)),
  );
}

/** A name's terms in the index: one for each folder above a path, and last its own. */
export function termsOfName(name: string): string[] {
  const start = name.slice(0, TERM_LENGTH);
  if (!name.startsWith("/")) return [start];
  const terms = ["/"];
  for (let end = 0; end >= 0 && terms.length <= TERM_LEVELS;) {
    end = start.indexOf("/", end + 1);
    terms.push(end < 0 ? start : start.slice(0, end));
  }
  return terms;
}
