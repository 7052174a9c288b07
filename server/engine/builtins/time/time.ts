import type { Clock } from "../../../time/clock.js";
import { asInteger, asNumber, asString, type Builtin, fail, type Family, onStrings } from "../operands.js";
import { fitsInt64, wholeNumber } from "../value/decimal.js";
import { number, type Value } from "../value/value.js";
import { daysInMonth, inZone, toEpochNanos, type ZonedTime } from "./calendar.js";
import { parseDuration } from "./duration.js";
import { formatTime, RFC3339, RFC3339_NANO } from "./layout.js";
import { parseTime } from "./parse.js";
import { type Zone, zoneNamed } from "./zone.js";

export function nowNanos(now: Clock): Builtin {
  return () => number(BigInt(Math.trunc(now())) * 1_000_000n);
}

export const time = {
  "time.date": (operand) => {
    const { year, month, day } = zoned(operand);
    return [year, month, day].map(number);
  },
  "time.clock": (operand) => {
    const { hour, minute, second } = zoned(operand);
    return [hour, minute, second].map(number);
  },
  "time.weekday": (operand) => zoned(operand).weekday,
  "time.add_date": (operand, years, months, days) => {
    const start = zoned(operand);
    const year = start.year + Number(asInteger(years));
    const month = start.month + Number(asInteger(months));
    const day = start.day + Number(asInteger(days));
    return number(toEpochNanos({ ...start, year, month, day }, start.zone));
  },
  "time.diff": (first, second) => {
    const [a, b] = [readTime(first), readTime(second)];
    const [earlier, later] = a.nanos < b.nanos ? [a, b] : [b, a];
    return difference(inZone(earlier.nanos, a.zone), inZone(later.nanos, a.zone)).map(number);
  },
  "time.format": (operand) => {
    const { nanos, zone, layout } = readTime(operand);
    return formatTime(inZone(nanos, zone), layout || RFC3339_NANO);
  },
  "time.parse_ns": onStrings((layout, text) => number(parseTime(layout, text))),
  "time.parse_rfc3339_ns": onStrings((text) => number(parseTime(RFC3339, text))),
  "time.parse_duration_ns": onStrings((text) => number(parseDuration(text))),
} satisfies Family;

/** `ns`, `[ns, zone]` or `[ns, zone, layout]`. */
function readTime(operand: Value): { nanos: bigint; zone: Zone; layout: string } {
  const [instant, zone = "", layout = ""] = Array.isArray(operand) ? operand : [operand];
  const nanos = wholeNumber(asNumber(instant).text, 19);
  if (nanos === undefined || !fitsInt64(nanos)) fail("timestamp too big");
  return { nanos, zone: zoneNamed(asString(zone)), layout: asString(layout) };
}

function zoned(operand: Value): ZonedTime {
  const { nanos, zone } = readTime(operand);
  return inZone(nanos, zone);
}

/** Long subtraction of wall times, in which a borrowed month is as long as the earlier time's. */
function difference(earlier: ZonedTime, later: ZonedTime): number[] {
  const sizes = {
    second: 60,
    minute: 60,
    hour: 24,
    day: daysInMonth(earlier.year, earlier.month),
    month: 12,
  };
  const parts = [];
  let borrowed = 0;
  for (const field of ["second", "minute", "hour", "day", "month"] as const) {
    const part = later[field] - earlier[field] - borrowed;
    borrowed = Number(part < 0);
    parts.unshift(part + borrowed * sizes[field]);
  }
  return [later.year - earlier.year - borrowed, ...parts];
}
