// Go's layouts, which show the reference time, Mon Jan 2 15:04:05 MST 2006, in the form wanted.
import { trimZeros } from "../value/decimal.js";
import { abbreviation } from "./abbreviations.js";
import { dayOfYear, MONTHS, type ZonedTime } from "./calendar.js";

export const RFC3339 = "2006-01-02T15:04:05Z07:00";
export const RFC3339_NANO = "2006-01-02T15:04:05.999999999Z07:00";

const NAMED = new Map([
  ["ANSIC", "Mon Jan _2 15:04:05 2006"],
  ["UnixDate", "Mon Jan _2 15:04:05 MST 2006"],
  ["RubyDate", "Mon Jan 02 15:04:05 -0700 2006"],
  ["RFC822", "02 Jan 06 15:04 MST"],
  ["RFC822Z", "02 Jan 06 15:04 -0700"],
  ["RFC850", "Monday, 02-Jan-06 15:04:05 MST"],
  ["RFC1123", "Mon, 02 Jan 2006 15:04:05 MST"],
  ["RFC1123Z", "Mon, 02 Jan 2006 15:04:05 -0700"],
  ["RFC3339", RFC3339],
  ["RFC3339Nano", RFC3339_NANO],
]);

const ELEMENT =
  /(January|Monday|(?:Jan|Mon)(?![a-z])|MST|0[1-6]|002|15|2006|_2(?!006)|__2|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|:?00)?|[.,](?:0+|9+)(?!\d))/;

/** Literal text at the even indexes, and the elements between them at the odd ones. */
export function splitLayout(layout: string): string[] {
  return (NAMED.get(layout) ?? layout).split(ELEMENT);
}

export function isFraction(element: string): boolean {
  return /^[.,]/.test(element);
}

export function formatTime(time: ZonedTime, layout: string): string {
  return splitLayout(layout)
    .map((part, i) => (i % 2 === 0 ? part : formatElement(time, part)))
    .join("");
}

const FIELDS: Record<string, (time: ZonedTime) => string> = {
  2006: ({ year }) => padded(year, 4),
  "06": ({ year }) => padded(year % 100),
  January: ({ month }) => MONTHS[month - 1]!,
  Jan: ({ month }) => MONTHS[month - 1]!.slice(0, 3),
  1: ({ month }) => String(month),
  "01": ({ month }) => padded(month),
  Monday: ({ weekday }) => weekday,
  Mon: ({ weekday }) => weekday.slice(0, 3),
  2: ({ day }) => String(day),
  _2: ({ day }) => padded(day, 2, " "),
  "02": ({ day }) => padded(day),
  __2: (time) => padded(dayOfYear(time), 3, " "),
  "002": (time) => padded(dayOfYear(time), 3),
  15: ({ hour }) => padded(hour),
  3: ({ hour }) => String(hour % 12 || 12),
  "03": ({ hour }) => padded(hour % 12 || 12),
  4: ({ minute }) => String(minute),
  "04": ({ minute }) => padded(minute),
  5: ({ second }) => String(second),
  "05": ({ second }) => padded(second),
  PM: ({ hour }) => (hour < 12 ? "AM" : "PM"),
  pm: ({ hour }) => (hour < 12 ? "am" : "pm"),
  MST: (time) => abbreviation(time) ?? formatOffset(time.offset, time.offset % 3600 ? "-0700" : "-07"),
};

function formatElement(time: ZonedTime, element: string): string {
  if (isFraction(element)) return formatFraction(time.nanos, element);
  return FIELDS[element]?.(time) ?? formatOffset(time.offset, element);
}

function formatFraction(nanos: number, element: string): string {
  const digits = padded(nanos, 9).slice(0, element.length - 1);
  const shown = element.endsWith("9") ? trimZeros(digits) : digits;
  return shown && element[0] + shown;
}

function formatOffset(offset: number, element: string): string {
  if (offset === 0 && element.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const fields = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  return (offset < 0 ? "-" : "+") + element.slice(1).replace(/\d\d/g, () => padded(fields.shift()!));
}

function padded(value: number, width = 2, filler = "0"): string {
  return String(value).padStart(width, filler);
}
