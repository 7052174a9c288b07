// The record is kept, verified and pruned by UTC days. A day is given by its first millisecond.
import type { Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../time/duration.js";
import { firstIdAt, timeOfId } from "./id.js";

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

export function dayName(day: number): string {
  return isoTime(day).split("T")[0]!;
}

/** The least and the greatest id of a day. */
export function idsOfDay(day: number): [string, string] {
  return [firstIdAt(day), `${firstIdAt(day + DAY_MS - 1).slice(0, 13)}-ffff-ffff-ffffffffffff`];
}

/** The least id from `since` on. */
export async function oldestId(db: Queryable, since = 0): Promise<string | undefined> {
  const [oldest] = await db.query<{ id: string }>(
    "SELECT id FROM octroi.records WHERE id >= $1 ORDER BY id LIMIT 1",
    [firstIdAt(since)],
  );
  return oldest?.id;
}

/** The days that have a row and that overlap the span, oldest first. */
export async function* daysOf(db: Queryable, { since, until }: Span): AsyncGenerator<number> {
  for (let from = dayOf(since); ;) {
    const id = await oldestId(db, from);
    const day = id === undefined ? Infinity : dayOf(timeOfId(id));
    if (day >= until || day < from) return;
    yield day;
    from = day + DAY_MS;
  }
}
