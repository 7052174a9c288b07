import type { Queryable } from "../store/database.js";
import { DAY_MS } from "../../clients/common/duration.js";

const BATCH = 5000;

/** Each table, its expiry column, and how long a row is kept after it expires. */
const LIFETIMES = [
  ["claims", "expires_at", 0],
  ["budgets", "expires_at", 0],
  ["labels", "expires_at", 0],
  ["sessions", "expires_at", 0],
  // An approver can still look back at these.
  ["approvals", "expires_at", DAY_MS],
  // An ended block still voids the tickets that were issued before it ended.
  ["blocks", "ends_at", DAY_MS],
  ["replicas", "seen_at", DAY_MS],
] as const;

/** Deletes expired state. Every reader checks expiry itself, so this only saves space. */
export async function sweepState(db: Queryable, now: number): Promise<void> {
  for (const [table, column, keptMs] of LIFETIMES) {
    // It waits for no lock, so it can't deadlock with a decision.
    const sql = `WITH gone AS (
        DELETE FROM octroi.${table} WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM octroi.${table} WHERE ${column} < $1 LIMIT ${BATCH} FOR UPDATE SKIP LOCKED)) RETURNING 1)
      SELECT count(*) FROM gone`;
    let deleted = BATCH;
    while (deleted === BATCH)
      deleted = (await db.query<{ count: number }>(sql, [new Date(now - keptMs)]))[0]!.count;
  }
}
