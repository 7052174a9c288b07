// The record is kept, verified and pruned by UTC days. A day is given by its first millisecond.
import type { Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../../clients/common/duration.js";
import { firstIdAt } from "./id.js";

const DAYS_AHEAD = 3;

export interface Span {
  since: number;
  until: number;
}

type Moment = (now: number) => number;

export function spanOf({ since, until }: { since?: Moment; until?: Moment }, now: number): Span {
  return { since: since?.(now) ?? 0, until: until?.(now) ?? Infinity };
}

export function dayOf(ms: number): number {
  return Math.floor(ms / DAY_MS) * DAY_MS;
}

/** Days before this one are closed. Later ones are still watched, for a replica whose clock is behind. */
export function firstOpenDay(now: number): number {
  return dayOf(now - 2 * DAY_MS);
}

export function dayName(day: number): string {
  return isoTime(day).split("T")[0]!;
}

/** The least and the greatest id of a day. */
export function idsOfDay(day: number): [string, string] {
  return [firstIdAt(day), `${firstIdAt(day + DAY_MS - 1).slice(0, 13)}-ffff-ffff-ffffffffffff`];
}

/** A condition on `id`. */
export function inDay(day: number): string {
  return `id BETWEEN '${idsOfDay(day).join("' AND '")}'`;
}

/** Makes the partitions of today and the next days, so that no decision waits for one at midnight. */
export async function openDaysAhead(db: Queryable, now: number): Promise<void> {
  await db.query(
    "SELECT octroi.open_day($1::text::date + ahead) FROM generate_series(0, $2::integer) ahead",
    [dayName(now), DAYS_AHEAD],
  );
}

/** The days that have a partition and that overlap the span, oldest first. */
export async function partitionDays(db: Queryable, { since, until }: Span): Promise<number[]> {
  const days = await db.query<{ day: number }>(
    `SELECT (to_date(right(inhrelid::regclass::text, 8), 'YYYYMMDD') - date '1970-01-01') * ${DAY_MS}::bigint AS day
     FROM pg_inherits WHERE inhparent = 'octroi.records'::regclass AND inhrelid::regclass::text ~ '_\\d{8}$'`,
  );
  return days
    .map(({ day }) => day)
    .filter((day) => day >= dayOf(since) && day < until)
    .sort((a, b) => a - b);
}

/** The days that have a row and that overlap the span, oldest first. */
export async function* daysOf(db: Queryable, span: Span): AsyncGenerator<number> {
  for (const day of await partitionDays(db, span)) {
    if ((await db.query(`SELECT id FROM octroi.records WHERE ${inDay(day)} ORDER BY id LIMIT 1`)).length > 0)
      yield day;
  }
}
