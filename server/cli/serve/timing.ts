import type { Queryable } from "../../store/database.js";
import type { Clock } from "../../time/clock.js";

/** The service's clocks, and the milliseconds between runs of each periodic job. */
export interface Timing {
  hostClock: Clock;
  databaseClock: (db: Queryable) => Promise<number>;
  intervals: Record<
    | "heartbeat"
    | "partitions"
    | "retention"
    | "checkpoint"
    | "sweep"
    | "shadow"
    | "webhook"
    | "index"
    | "backfill",
    number
  >;
}

export const REAL_TIMING: Timing = {
  hostClock: Date.now,
  async databaseClock(db) {
    const [row] = await db.query<{ now: Date }>("SELECT clock_timestamp() AS now");
    return row!.now.getTime();
  },
  intervals: {
    heartbeat: 500,
    partitions: 3_600_000,
    retention: 3_600_000,
    checkpoint: 1000,
    sweep: 60_000,
    shadow: 2000,
    webhook: 500,
    index: 1000,
    backfill: 60_000,
  },
};
