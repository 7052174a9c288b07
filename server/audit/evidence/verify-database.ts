import type { Database, Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { dayOf, partitionDays } from "../days.js";
import { type ChainedRow, readRecord } from "../export/chains.js";
import { firstIdAt } from "../id.js";
import { readRemovals } from "../retention/removal.js";
import { pageReader } from "../stored.js";
import { ALL_TIME, windowsOf } from "../windows.js";
import { type Checkpoint, farthestCheckpoints } from "./checkpoint.js";
import { type Evidence, type Inquiry, type Verification, verifyRows } from "./verify.js";

const PAGE_ROWS = 500;

/** `outside` holds the checkpoints and chain ends that don't come from the database. */
export async function verifyDatabase(
  db: Database,
  outside: Omit<Evidence, "removals">,
  inquiry: Inquiry,
  signal: AbortSignal,
): Promise<Verification> {
  const whole = pageReader(db);
  const [oldest] = await partitionDays(whole, ALL_TIME);
  const checkpoints = [...outside.checkpoints, ...(await readCheckpoints(whole, inquiry.span.since))];
  const evidence = { ...outside, checkpoints, removals: await readRemovals(whole) };

  async function* pages(): AsyncGenerator<ChainedRow[]> {
    for await (const rows of readRecord(db, inquiry.span)) {
      signal.throwIfAborted();
      yield rows;
    }
  }
  const verification = await verifyRows(pages(), evidence, inquiry);
  // A prune may have dropped a day while it was being read.
  const isStale = !verification.intact && oldest !== (await partitionDays(whole, ALL_TIME))[0];
  return isStale ? verifyDatabase(db, outside, inquiry, signal) : verification;
}

/** Enough checkpoints to name the farthest signed row of every chain from that day on. */
export async function readCheckpoints(db: Queryable, since: number): Promise<Checkpoint[]> {
  const farthest = farthestCheckpoints();
  // Start a day early: a replica whose clock is behind may have checkpointed that day's chains.
  for (const window of await windowsOf(db, { since: dayOf(since) - DAY_MS, until: Infinity })) {
    for (let after: string | undefined = firstIdAt(0); after;) {
      const rows: { id: string; body: string }[] = await db.query(
        `SELECT id, body FROM octroi.records WHERE type = 'checkpoint' AND ${window} AND id > $1 ORDER BY id LIMIT ${PAGE_ROWS}`,
        [after],
      );
      for (const row of rows) farthest.add(row);
      after = rows[PAGE_ROWS - 1]?.id;
    }
  }
  return farthest.list();
}
