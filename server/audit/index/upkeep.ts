// The jobs that keep the search index. Searches are right without them, only slower.
import type { Database, Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { firstOpenDay, partitionDays } from "../days.js";
import { firstIdAt } from "../id.js";
import { pageReader } from "../stored.js";
import { ALL_TIME, dayOfId, windowsOfDays } from "../windows.js";
import type { OwnSummaries } from "./own.js";
import { type Part, PART_COLUMNS, rowsOfPart, tailsOf } from "./parts.js";
import { indexSummaries, indexTail, refilter, withIndex } from "./segments.js";
import { HALF_HOUR_MS, MINUTE_MS, TOTALS_KEPT_MS } from "./totals.js";

const REVIEWED_AT_ONCE = 8;

/** Indexes the segments that this replica has filled since the last call. */
export async function indexOwn(db: Database, own: OwnSummaries, now: number): Promise<void> {
  for (const [chain, summaries] of own.take(now)) {
    const tail = { day: dayOfId(chain), chain, last: summaries.at(-1)!.last };
    if (!(await withIndex(db, (tx) => indexSummaries(tx, tail, summaries, now))))
      await indexTails(db, [tail], now);
  }
}

/** Indexes every open day, newest first, and brings older segments up to date. */
export async function indexAll(db: Database, now: number): Promise<void> {
  const reader = pageReader(db);
  // Only the entries read here are removed below. A chain that starts meanwhile keeps its day open.
  const open = await db.query<{ day: number; entries: string | null }>(
    `SELECT day, (array_agg(id) FILTER (WHERE listed_at < now() - interval '1 hour'))::text AS entries
     FROM octroi.open_days GROUP BY day ORDER BY day DESC`,
  );
  for (const { day, entries } of open) {
    const tails = await tailsOf(reader, day);
    await indexTails(db, tails, now);
    if (!entries || day >= firstOpenDay(now)) continue;
    if (tails.length > 0 && (await tailsOf(reader, day)).length > 0) continue;
    await db.query("DELETE FROM octroi.open_days WHERE id = ANY ($1::text::bigint[])", [entries]);
  }
  while (await withIndex(db, (tx) => reviewSegments(tx, now)));
  const [oldest = 0] = await partitionDays(db, ALL_TIME);
  await forgetDays(db, oldest, now);
}

/** Call it after days were dropped from the record. */
export async function forgetDays(db: Database, before: number, now: number): Promise<void> {
  const sql = `WITH segments AS (DELETE FROM octroi.segments WHERE day < $1), late AS (DELETE FROM octroi.late_rows WHERE decision < $2)
    DELETE FROM octroi.totals WHERE width IN (${MINUTE_MS}, ${HALF_HOUR_MS}) AND start < $3`;
  const values = [before, firstIdAt(before), Math.max(before, now - TOTALS_KEPT_MS)];
  await withIndex(db, (tx) => tx.query(sql, values));
}

/** Call it after payloads were removed, so that no trace of their targets stays. The filters are made again later. */
export async function forgetTargets(db: Database, day: number, before = Infinity): Promise<void> {
  const sql =
    "UPDATE octroi.segments SET bloom = NULL WHERE day = $1 AND least_id < $2 AND bloom IS NOT NULL";
  await withIndex(db, (tx) => tx.query(sql, [day, firstIdAt(before)]));
}

async function indexTails(db: Database, tails: Omit<Part, "after">[], now: number): Promise<void> {
  for (const tail of tails) while (await withIndex(db, (tx) => indexTail(tx, tail, now)));
}

/** Fills in a few segments' missing columns, and resolves to whether there were any. */
async function reviewSegments(tx: Queryable, now: number): Promise<boolean> {
  const segments = await tx.query<Part & { erased: boolean; unchecked: boolean }>(
    `SELECT ${PART_COLUMNS}, bloom IS NULL AS erased, unfinished IS NULL AS unchecked FROM octroi.segments
     WHERE (bloom IS NULL OR unfinished IS NULL) AND greatest_id < $1 ORDER BY greatest_id DESC LIMIT ${REVIEWED_AT_ONCE}`,
    [firstIdAt(now - MINUTE_MS)],
  );
  for (const segment of segments) {
    if (segment.erased) await refilter(tx, segment);
    if (segment.unchecked) await checkFinished(tx, segment);
  }
  return segments.length > 0;
}

/** An outcome is never taken back, so a search for unfinished calls can skip a finished segment for good. */
async function checkFinished(tx: Queryable, { day, chain, last }: Part): Promise<void> {
  await tx.query(
    `UPDATE octroi.segments part SET unfinished = EXISTS (
       SELECT FROM ${rowsOfPart(day)} r WHERE r.type = 'decision' AND r.allow AND NOT EXISTS (
         SELECT FROM (
           SELECT id, type FROM octroi.records WHERE decision = r.id AND ${windowsOfDays([day, day + DAY_MS])[0]} OFFSET 0
         ) follow_up WHERE type = 'outcome' OFFSET 0))
     WHERE (day, chain, last_seq) = ($1, $2, $3::text::bigint)`,
    [day, chain, last],
  );
}
