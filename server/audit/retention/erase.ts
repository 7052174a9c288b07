import { isoTime } from "../../time/clock.js";
import type { Actor } from "../admin-events.js";
import { daysOf, idsOfDay } from "../days.js";
import { firstIdAt, timeOfId } from "../id.js";
import { columnText } from "../row.js";
import { pageReader } from "../stored.js";
import { type Keeper, recordRemoval } from "./removal.js";

export interface Erased {
  payloads: number;
  approvals: number;
}

const OF_SUBJECT = "subject = $1 AND ($2::text IS NULL OR tenant = $2)";

/** Removes a subject's arguments and results: in one tenant, or in all. Its rows stay. */
export async function eraseSubject(
  keeper: Keeper,
  by: Actor,
  whose: { subject: string; tenant?: string },
): Promise<Erased> {
  const { store, clock } = keeper;
  const [subject, tenant] = [columnText(whose.subject), columnText(whose.tenant)];
  // Another replica's clock may be ahead of this one's.
  const [newest] = await store.reports.query<{ id: string }>(
    "SELECT id FROM octroi.records WHERE type = 'decision' OR type = 'outcome' ORDER BY id DESC LIMIT 1",
  );
  const until = newest ? timeOfId(newest.id) + 1 : clock();
  await recordRemoval(keeper, by, { name: "record.erase", before: isoTime(until), subject, tenant });

  const approvals = await store.state.query(`DELETE FROM octroi.approvals WHERE ${OF_SUBJECT} RETURNING id`, [
    subject,
    tenant,
  ]);
  let payloads = 0;
  // Scan day by day: the subject index covers only decisions, and an outcome may be in a later day.
  for await (const day of daysOf(pageReader(store.reports), { since: 0, until })) {
    const [gone] = await store.owner.query<{ count: number }>(
      `WITH gone AS (
         DELETE FROM octroi.payloads WHERE id BETWEEN $3 AND $4 AND id IN (
           SELECT id FROM octroi.records WHERE ${OF_SUBJECT} AND id BETWEEN $3 AND $4 AND id < $5) RETURNING 1)
       SELECT count(*) FROM gone`,
      [subject, tenant, ...idsOfDay(day), firstIdAt(until)],
    );
    payloads += gone!.count;
  }
  return { payloads, approvals: approvals.length };
}
