import { OctroiError } from "../../errors.js";
import { isoTime } from "../../time/clock.js";
import type { Actor } from "../admin-events.js";
import { daysOf, idsOfDay } from "../days.js";
import { firstIdAt, timeOfId } from "../id.js";
import { forgetTargets } from "../index/upkeep.js";
import { columnText } from "../row.js";
import { pageReader } from "../stored.js";
import { ALL_TIME, readWindows, windowsOf } from "../windows.js";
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
  whose: { subject: string; tenant?: string; everyTenant?: boolean },
): Promise<Erased> {
  const { store, clock } = keeper;
  const [subject, tenant] = [columnText(whose.subject), columnText(whose.tenant)];
  // Another replica's clock may be ahead of this one's.
  const [newest] = await readWindows(
    await windowsOf(store.reports, ALL_TIME, "desc"),
    (window) =>
      store.reports.query<{ id: string }>(
        `SELECT id FROM octroi.records WHERE type IN ('decision', 'outcome') AND ${window} ORDER BY id DESC LIMIT 1`,
      ),
    1,
  );
  const until = newest ? timeOfId(newest.id) + 1 : clock();
  if (tenant === undefined && !whose.everyTenant) await checkOneTenant(keeper, subject, until);
  await recordRemoval(keeper, by, { name: "record.erase", before: isoTime(until), subject, tenant });

  const approvals = await store.state.query(`DELETE FROM octroi.approvals WHERE ${OF_SUBJECT} RETURNING id`, [
    subject,
    tenant,
  ]);
  let payloads = 0;
  // Every row is read: an erasure must not depend on the search index.
  for await (const day of daysOf(pageReader(store.reports), { since: 0, until })) {
    const [gone] = await store.owner.query<{ count: number; called: boolean }>(
      `WITH gone AS (
         DELETE FROM octroi.payloads WHERE id BETWEEN $3 AND $4 AND id IN (
           SELECT id FROM octroi.records WHERE ${OF_SUBJECT} AND id BETWEEN $3 AND $4 AND id < $5) RETURNING 1)
       SELECT count(*), EXISTS (SELECT FROM octroi.records WHERE ${OF_SUBJECT} AND id BETWEEN $3 AND $4) AS called FROM gone`,
      [subject, tenant, ...idsOfDay(day), firstIdAt(until)],
    );
    payloads += gone!.count;
    if (gone!.called) await forgetTargets(store.owner, day);
  }
  return { payloads, approvals: approvals.length };
}

/** One id in two tenants may be two people. */
async function checkOneTenant({ store }: Keeper, subject: string, until: number): Promise<void> {
  const tenants = new Set<string>();
  for await (const day of daysOf(pageReader(store.reports), { since: 0, until })) {
    const rows = await store.owner.query<{ tenant: string }>(
      "SELECT DISTINCT tenant FROM octroi.records WHERE subject = $1 AND tenant IS NOT NULL AND id BETWEEN $2 AND $3",
      [subject, ...idsOfDay(day)],
    );
    for (const row of rows) tenants.add(row.tenant);
    if (tenants.size > 1)
      throw new OctroiError(
        "invalid_request",
        "several tenants have that subject: give --tenant, or --every-tenant",
      );
  }
}
