// Times are UTC, as on the record, so that two people who share a link read the same thing.

export function count(number: number): string {
  return number.toLocaleString("en-US");
}

export function plural(number: number, noun: string): string {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function percent(part: number, whole: number): string {
  return `${(whole === 0 ? 0 : (100 * part) / whole).toFixed(1)}%`;
}

export function moment(iso: string): string {
  return iso.slice(0, 19).replace("T", " ");
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

const UNIT_MS: Record<string, number> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

/** The length of a duration that is written as the API takes it, such as `15m`. */
export function millisecondsOf(duration: string): number {
  return parseInt(duration) * UNIT_MS[duration.replace(/\d+/, "")]!;
}

/** Formats a duration in the largest unit that divides it. */
export function span(ms: number): string {
  const unit = UNITS.find(([, length]) => ms >= length && ms % length === 0);
  return unit ? plural(ms / unit[1], unit[0]) : `${count(ms)} ms`;
}
