import { fail } from "../operands.js";
import { dayOfYear, daysInMonth, MONTHS, toEpochNanos, type WallTime, WEEKDAYS } from "./calendar.js";
import { isFraction, splitLayout } from "./layout.js";

interface Fields extends Partial<WallTime> {
  yearDay?: number;
  am?: boolean;
  pm?: boolean;
  offset?: number;
  utc?: boolean;
}

/** What an element of a layout accepts, and what that says about the time. */
type Reader = [pattern: RegExp, read: (text: string) => Fields];

const ONE_OR_TWO = /^\d\d?/;
const TWO = /^\d\d/;
const FRACTION = /^(?:[.,]\d+)?/;
const SIGNED_HOURS = String.raw`[-+]0*(?:2[0-3]|1?\d)(?!\d)`;
const ZONE_NAME = new RegExp(
  `^(?=[^]{3})(?:UTC|ChST|MeST|GMT(?:${SIGNED_HOURS})?|${SIGNED_HOURS}|(?:[A-Z]{3,4}T|WITA|[A-Z]{3})(?![A-Z]))`,
);

const READERS: Record<string, Reader> = {
  2006: numeric("year", /^\d{4}/),
  "06": [/^[-+\d]\d/, (text) => ({ year: Number(text) + (Number(text) < 69 ? 2000 : 1900) })],
  January: [anyOf(MONTHS), monthNamed],
  Jan: [anyOf(MONTHS, 3), monthNamed],
  1: numeric("month", ONE_OR_TWO, 1, 12),
  "01": numeric("month", TWO, 1, 12),
  Monday: [anyOf(WEEKDAYS), () => ({})],
  Mon: [anyOf(WEEKDAYS, 3), () => ({})],
  2: numeric("day", ONE_OR_TWO),
  _2: numeric("day", /^ ?\d\d?/),
  "02": numeric("day", TWO),
  __2: numeric("yearDay", /^ {0,2}\d{1,3}/),
  "002": numeric("yearDay", /^\d{3}/),
  15: numeric("hour", ONE_OR_TWO, 0, 23),
  3: numeric("hour", ONE_OR_TWO, 0, 12),
  "03": numeric("hour", TWO, 0, 12),
  4: numeric("minute", ONE_OR_TWO, 0, 59),
  "04": numeric("minute", TWO, 0, 59),
  5: numeric("second", ONE_OR_TWO, 0, 59),
  "05": numeric("second", TWO, 0, 59),
  PM: [/^[AP]M/, (text) => (text === "AM" ? { am: true } : { pm: true })],
  pm: [/^[ap]m/, (text) => (text === "am" ? { am: true } : { pm: true })],
  // Go gives an abbreviation no offset unless it is the machine's own zone, which here is UTC.
  MST: [ZONE_NAME, (text) => (text === "UTC" ? { utc: true } : {})],
};

/** Go's `time.Parse`, as nanoseconds since the epoch. */
export function parseTime(layout: string, text: string): bigint {
  const parts = splitLayout(layout);
  const fields: Fields = {};
  let rest = text;

  function apply([pattern, read]: Reader): void {
    const found = pattern.exec(rest)?.[0] ?? fail("the time does not fit the layout");
    rest = rest.slice(found.length);
    Object.assign(fields, read(found));
  }

  for (const [i, part] of parts.entries()) {
    if (i % 2 === 0) rest = skipLiteral(rest, part);
    else apply(READERS[part] ?? (isFraction(part) ? fractionReader(part) : offsetReader(part)));
    const seconds = i % 2 === 1 && (part === "5" || part === "05");
    if (seconds && !isFraction(parts[i + 2] ?? "")) apply([FRACTION, readFraction]);
  }
  return rest === "" ? resolve(fields) : fail("extra text after the time");
}

/** Spaces in a layout stand for any run of them, or for the end of the text. */
function skipLiteral(text: string, literal: string): string {
  for (const [piece] of literal.matchAll(/ +|[^ ]+/g)) {
    const length = piece.startsWith(" ") ? /^(?: +|$)/.exec(text)?.[0].length : piece.length;
    if (length === undefined || !text.startsWith(piece.replaceAll(" ", "")))
      fail("the time does not fit the layout");
    text = text.slice(length);
  }
  return text;
}

function resolve(fields: Fields): bigint {
  const { year = 0, minute = 0, second = 0, nanos = 0, offset = 0 } = fields;
  let { hour = 0 } = fields;
  if (fields.pm && hour < 12) hour += 12;
  else if (fields.am && hour === 12) hour = 0;
  const { month, day } = resolveDate(year, fields);
  if (day < 1 || day > daysInMonth(year, month)) fail("day out of range");
  return toEpochNanos(
    { year, month, day, hour, minute, second, nanos },
    { offset: () => (fields.utc ? 0 : offset) },
  );
}

function resolveDate(year: number, { month, day, yearDay }: Fields): { month: number; day: number } {
  if (yearDay === undefined) return { month: month ?? 1, day: day ?? 1 };
  month ??= MONTHS.findLastIndex((_, i) => dayOfYear({ year, month: i + 1, day: 1 }) <= yearDay) + 1 || 1;
  day ??= yearDay - dayOfYear({ year, month, day: 0 });
  return dayOfYear({ year, month, day }) === yearDay
    ? { month, day }
    : fail("the day of the year is another date");
}

function numeric(field: keyof WallTime | "yearDay", pattern: RegExp, min = 0, max = Infinity): Reader {
  return [pattern, (text) => ({ [field]: inRange(Number(text), min, max) })];
}

function inRange(value: number, min: number, max: number): number {
  return value >= min && value <= max ? value : fail("a field of the time is out of range");
}

function anyOf(names: string[], length?: number): RegExp {
  return new RegExp(`^(?:${names.map((name) => name.slice(0, length)).join("|")})`, "i");
}

function monthNamed(text: string): Fields {
  return { month: MONTHS.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase())) + 1 };
}

function fractionReader(element: string): Reader {
  return [element.endsWith("9") ? FRACTION : new RegExp(`^[.,][^]{${element.length - 1}}`), readFraction];
}

function readFraction(text: string): Fields {
  if (text === "") return {};
  const digits = text.slice(1, 10);
  return /^(\+?\d+|-0+)$/.test(digits)
    ? { nanos: Number(digits.padEnd(9, "0")) }
    : fail("bad fraction of a second");
}

function offsetReader(element: string): Reader {
  const numbers = `[-+]${element.slice(1).replace(/\d/g, String.raw`\d`)}`;
  return [new RegExp(element.startsWith("Z") ? `^(?:Z|${numbers})` : `^${numbers}`), readOffset];
}

function readOffset(text: string): Fields {
  if (text === "Z") return { utc: true };
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d\d/g)!.map(Number);
  const size = inRange(hours, 0, 24) * 3600 + inRange(minutes, 0, 60) * 60 + inRange(seconds, 0, 60);
  return { offset: text.startsWith("-") ? -size : size };
}
