import { fail } from "../operands.js";
import { fitsInt64 } from "../value/decimal.js";
import type { Zone } from "./zone.js";

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export const MONTHS =
  "January February March April May June July August September October November December".split(" ");

const NANOS = 1_000_000_000n;

/** What a calendar and a clock show. Months count from 1. */
export interface WallTime {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanos: number;
}

export interface ZonedTime extends WallTime {
  weekday: string;
  zone: Zone;
  epochSeconds: number;
  offset: number;
}

export function inZone(epochNanos: bigint, zone: Zone): ZonedTime {
  const nanos = ((epochNanos % NANOS) + NANOS) % NANOS;
  const epochSeconds = Number((epochNanos - nanos) / NANOS);
  const offset = zone.offset(epochSeconds);
  const wall = new Date((epochSeconds + offset) * 1000);
  return {
    year: wall.getUTCFullYear(),
    month: wall.getUTCMonth() + 1,
    day: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    second: wall.getUTCSeconds(),
    nanos: Number(nanos),
    weekday: WEEKDAYS[wall.getUTCDay()]!,
    zone,
    epochSeconds,
    offset,
  };
}

/** Fields past their range carry over. A time that the zone skips or repeats resolves as it does in Go. */
export function toEpochNanos(time: WallTime, zone: Pick<Zone, "offset">): bigint {
  const wall =
    midnight(time.year, time.month, time.day) / 1000 + time.hour * 3600 + time.minute * 60 + time.second;
  if (!(Math.abs(wall) < 1e10)) fail("time out of range");
  const epochNanos = BigInt(wall - zone.offset(wall - zone.offset(wall))) * NANOS + BigInt(time.nanos);
  return fitsInt64(epochNanos) ? epochNanos : fail("time out of range");
}

export function daysInMonth(year: number, month: number): number {
  return new Date(midnight(year, month + 1, 0)).getUTCDate();
}

export function dayOfYear({ year, month, day }: Pick<WallTime, "year" | "month" | "day">): number {
  return (midnight(year, month, day) - midnight(year, 1, 0)) / 86_400_000;
}

/** Not `Date.UTC`, which reads the years 0 to 99 as 1900 to 1999. */
function midnight(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day);
}
