// Checks of single values in the settings. Each returns or throws what is wrong with its value.
import { RE2JS } from "re2js";
import { PLACEHOLDER } from "../targets/placeholders.js";

type SpellingFault = string | undefined;

/** Asking Intl is slow, and many grants name the same zone. */
const knownZones = new Set<string>();

export function zoneFault(zone: string): SpellingFault {
  if (knownZones.has(zone)) return undefined;
  const unknown = "no such time zone; expected an IANA name such as Europe/Paris or UTC";
  // Intl also takes any letter case, offsets and abbreviations such as PST, which OPA does not.
  if (!/^(?:UTC|GMT|CET|EET|WET|[A-Z]ST\d[A-Z]DT|[A-Z][A-Za-z]*(?:\/[A-Z][\w+-]*)+)$/.test(zone))
    return unknown;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
    if (known !== zone && known.toLowerCase() === zone.toLowerCase()) return `write it as ${known}`;
  } catch {
    return unknown;
  }
  knownZones.add(zone);
  return undefined;
}

export function globFault(glob: string): SpellingFault {
  if (!/[\\[\]{}]/.test(glob.replace(PLACEHOLDER, ""))) return undefined;
  return "only * and ? are special, besides {tenant}, {subject} and {subject.NAME}; for alternatives, list several globs";
}

export function regexFault(pattern: string): SpellingFault {
  RE2JS.compile(pattern);
  // The pack puts it in a group, which an open \Q would take for text.
  RE2JS.compile(`(?:${pattern})`);
  if (pattern.search(PLACEHOLDER) >= 0) return "takes no placeholder; use glob or in";
  // The RE2 in a Wasm policy knows only the older spelling of a named group, and ends a pattern at a NUL.
  if (/(?<!\\)\(\?<\w/.test(pattern)) return "write a named group as (?P<name>…)";
  return pattern.includes("\0") ? String.raw`write a NUL as \x00` : undefined;
}

export function secretPatternFault(pattern: string): SpellingFault {
  return RE2JS.compile(pattern).test("") ? "matches the empty text" : undefined;
}
