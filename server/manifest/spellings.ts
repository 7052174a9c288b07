// Checks of single values in the settings. Each returns or throws what is wrong with its value.
import { RE2JS } from "re2js";

type Fault = string | undefined;

/** Asking Intl is slow, and many grants name the same zone. */
const knownZones = new Set<string>();

export function zoneFault(zone: string): Fault {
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

export function secretPatternFault(pattern: string): Fault {
  return RE2JS.compile(pattern).test("") ? "matches the empty text" : undefined;
}
