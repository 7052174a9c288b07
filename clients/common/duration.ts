import { z } from "zod";

export const DAY_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

const DURATION_PATTERN = /^([1-9]\d{0,5})(ms|s|m|h|d|w)$/;

/** Milliseconds in a span such as `250ms`, `60s`, `4h` or `90d`; undefined if it is none. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit] = DURATION_PATTERN.exec(text) ?? [];
  return unit === undefined ? undefined : Number(count) * UNIT_MS[unit]!;
}

/** In the largest unit that divides it. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).findLast(([, each]) => ms % each === 0)!;
  return `${ms / size}${unit}`;
}

const EXPECTED = "expected a duration such as 250ms, 60s, 15m, 4h or 90d";

/** A duration's text in, milliseconds out. */
export const durationSchema = z
  .string(EXPECTED)
  .regex(DURATION_PATTERN, EXPECTED)
  .transform((text) => parseDuration(text)!)
  .refine((ms) => ms <= 36_500 * DAY_MS, "expected at most 100 years");

/** Timers can't wait much longer than this. */
export const waitSchema = durationSchema.pipe(z.number().max(DAY_MS, "expected at most 1d"));
