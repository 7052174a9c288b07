import { z } from "zod";
import type { Database } from "../../store/database.js";
import { spanOf } from "../days.js";
import { COLUMNS_WITHOUT_PAYLOAD, pageReader, type Scope, type StoredRow } from "../stored.js";
import { type FollowUp, followUpView } from "../view.js";
import { readWindows, windowsOf } from "../windows.js";
import { allOf, columnConditions, conditions, pagingShape, spanShape } from "./filters.js";

export const adminEventSearchSchema = z.strictObject({
  name: z.string().optional(),
  tenant: z.string().optional(),
  ...spanShape,
  ...pagingShape,
});

export interface AdminEventView extends FollowUp {
  id: string;
  name: string;
  tenant?: string;
  decisionId?: string;
  revision?: string;
  details?: object;
}

/** Admin events, newest first. */
export async function searchAdminEvents(
  db: Database,
  scope: Scope,
  search: z.infer<typeof adminEventSearchSchema>,
  now: number,
): Promise<{ acts: AdminEventView[]; next?: string }> {
  const wanted = [
    ...columnConditions(scope, { reason: search.name, tenant: search.tenant }),
    ...conditions(["id <", search.cursor]),
  ];
  const values: unknown[] = [];
  const filter = allOf(wanted, values);
  const sql = (window: string): string =>
    `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE r.type = 'admin' AND ${window} AND ${filter}
     ORDER BY r.id DESC LIMIT ${search.limit + 1}`;
  const rows = await readWindows(
    await windowsOf(db, spanOf(search, now), "desc"),
    (window) => pageReader(db, scope).query<StoredRow>(sql(window), values),
    search.limit + 1,
  );
  const acts = rows.slice(0, search.limit).map(adminEventView);
  return { acts, next: rows.length > acts.length ? acts.at(-1)!.id : undefined };
}

function adminEventView(row: StoredRow): AdminEventView {
  return {
    id: row.id,
    name: row.reason!,
    tenant: row.tenant ?? undefined,
    decisionId: row.decision ?? undefined,
    revision: row.revision ?? undefined,
    ...followUpView(row),
  };
}
