import type { Queryable } from "../../store/database.js";

/** The milliseconds between runs of each periodic job. */
const INTERVALS = {
  heartbeat: 500,
  partitions: 3_600_000,
  retention: 3_600_000,
  checkpoint: 1000,
  sweep: 60_000,
  shadow: 2000,
  webhook: 500,
  index: 1000,
  backfill: 60_000,
  disk: 5000,
};

async function databaseClock(db: Queryable): Promise<number> {
  const [row] = await db.query<{ now: Date }>("SELECT clock_timestamp() AS now");
  return row!.now.getTime();
}

/** The service's clocks and intervals, which tests replace. */
export const REAL_TIMING = { hostClock: Date.now, databaseClock, intervals: INTERVALS };
export type Timing = typeof REAL_TIMING;
