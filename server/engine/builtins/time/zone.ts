import { cached } from "../cache.js";
import { fail } from "../operands.js";

export interface Zone {
  /** Seconds east of UTC at this many seconds since the epoch. */
  offset(seconds: number): number;
  /** The zone's English name at that time, such as `Eastern Daylight Time`. */
  longName(seconds: number): string;
}

export const UTC: Zone = { offset: () => 0, longName: () => "Coordinated Universal Time" };

/** Intl also takes offsets, other letter cases and Java's names (`PST`, `IST`), all unknown to OPA. */
const IANA_NAME =
  /^(?!SystemV\/|(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)...$)[A-Z][^/]*(\/[A-Z][^/]*)*$/;

/** `Local` is UTC, so that no decision depends on the machine that makes it. */
export function zoneNamed(name: string): Zone {
  return name === "" || name === "UTC" || name === "Local" ? UTC : ianaZone(name);
}

const ianaZone = cached(64, (name): Zone => {
  const offsets = formatter(name, "longOffset");
  const known = offsets.resolvedOptions().timeZone;
  if (!IANA_NAME.test(name) || (known !== name && known.toLowerCase() === name.toLowerCase())) {
    fail("unknown time zone");
  }
  let names: Intl.DateTimeFormat | undefined;
  // A policy asks about the present second again and again.
  let last = { seconds: NaN, offset: 0 };
  return {
    offset(seconds) {
      if (seconds !== last.seconds) last = { seconds, offset: parseOffset(zonePart(offsets, seconds)) };
      return last.offset;
    },
    longName: (seconds) =>
      /GMT[-+]?0?$|Greenwich/.test(name)
        ? "Greenwich Mean Time"
        : zonePart((names ??= formatter(name, "long")), seconds),
  };
});

function formatter(timeZone: string, timeZoneName: "long" | "longOffset"): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName, year: "numeric" });
  } catch {
    return fail("unknown time zone");
  }
}

function zonePart(format: Intl.DateTimeFormat, seconds: number): string {
  return format.formatToParts(seconds * 1000).find((part) => part.type === "timeZoneName")!.value;
}

function parseOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  return (/[-\u2212]/.test(text) ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}
