// The record is kept, verified and pruned by UTC days. A day is given by its first millisecond.
import type { Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../time/duration.js";
import { firstIdAt, timeOfId } from "./id.js";

export function dayOf(ms: number): number {
  return Math.floor(ms / DAY_MS) * DAY_MS;
}

export function dayName(day: number): string {
  return isoTime(day).split("T")[0]!;
}

export function lastIdOf(day: number): string {
  return `${firstIdAt(day + DAY_MS - 1).slice(0, 13)}-ffff-ffff-ffffffffffff`;
}

/** The least id from `since` on. */
export async function oldestId(
  db: Queryable,
  table: "records" | "payloads",
  since = 0,
): Promise<string | undefined> {
  const [oldest] = await db.query<{ id: string }>(
    `SELECT id FROM octroi.${table} WHERE id >= $1 ORDER BY id LIMIT 1`,
    [firstIdAt(since)],
  );
  return oldest?.id;
}

/** The first day from `since` on that has a row. */
export async function nextDay(db: Queryable, since: number): Promise<number | undefined> {
  const id = await oldestId(db, "records", since);
  const day = id === undefined ? -1 : dayOf(timeOfId(id));
  return day >= dayOf(since) ? day : undefined;
}
