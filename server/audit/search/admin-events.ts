import { z } from "zod";
import type { Database } from "../../store/database.js";
import { COLUMNS_WITHOUT_PAYLOAD, pageReader, type Scope, type StoredRow } from "../stored.js";
import { type FollowUp, followUpView } from "../view.js";
import { allOf, columnConditions, conditions, pagingShape, spanConditions, spanShape } from "./filters.js";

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
    ...spanConditions(search, now),
    ...conditions(["id <", search.cursor]),
  ];
  const values: unknown[] = [];
  const rows = await pageReader(db, scope).query<StoredRow>(
    `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE r.type = 'admin' AND ${allOf(wanted, values)}
     ORDER BY r.id DESC LIMIT ${search.limit + 1}`,
    values,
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
