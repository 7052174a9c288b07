// Running totals of the indexed decisions, for the overview.
import { hash } from "node:crypto";
import type { Queryable } from "../../store/database.js";
import { DAY_MS } from "../../time/duration.js";
import { timeOfId } from "../id.js";
import type { StoredRow } from "../stored.js";

export const MINUTE_MS = 60_000;
export const HALF_HOUR_MS = 30 * MINUTE_MS;
/** Longer than the overview's longest window. */
export const TOTALS_KEPT_MS = 32 * DAY_MS;

type Counted = Pick<StoredRow, "id" | "tenant" | "server" | "kind" | "allow" | "tool" | "reason">;

export async function addTotals(tx: Queryable, decisions: Counted[], now: number): Promise<void> {
  const groups = new Map<string, { count: number; minute: number; row: Counted }>();
  for (const row of decisions) {
    const minute = Math.floor(timeOfId(row.id) / MINUTE_MS) * MINUTE_MS;
    if (minute < now - TOTALS_KEPT_MS) continue;
    const name = minute + JSON.stringify(columnsOf(row));
    if (!groups.has(name)) groups.set(name, { count: 0, minute, row });
    groups.get(name)!.count++;
  }
  if (groups.size === 0) return;
  const lines = [...groups.values()].map(({ count, minute, row }) => {
    const columns = columnsOf(row);
    return { start: minute, key: hash("sha256", JSON.stringify(columns), "base64url"), ...columns, count };
  });
  await tx.query(
    `INSERT INTO octroi.totals
     SELECT span, start / span * span, key, tenant, server, kind, allow, tool, reason, sum(count)
     FROM json_populate_recordset(NULL::octroi.totals, $1::text::json), unnest($2::integer[]) span
     GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
     ON CONFLICT (width, start, key) DO UPDATE SET count = totals.count + excluded.count`,
    [JSON.stringify(lines), [MINUTE_MS, HALF_HOUR_MS]],
  );
}

function columnsOf({ tenant, server, kind, allow, tool, reason }: Counted): Partial<Counted> {
  return allow ? { tenant, server, kind, allow } : { tenant, server, kind, allow, tool, reason };
}
