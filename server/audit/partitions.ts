import type { Queryable } from "../store/database.js";
import { dayName } from "./days.js";

const DAYS_AHEAD = 3;

/** Makes the partitions of today and the next days, so that no decision waits for one at midnight. */
export async function openDaysAhead(db: Queryable, now: number): Promise<void> {
  await db.query(
    "SELECT octroi.open_day($1::text::date + ahead) FROM generate_series(0, $2::integer) ahead",
    [dayName(now), DAYS_AHEAD],
  );
}
