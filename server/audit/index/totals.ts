// Running totals of the indexed decisions, for the overview.
import { hash } from "node:crypto";
import type { Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { timeOfId } from "../id.js";
import type { Row } from "../row.js";
import type { StoredRow } from "../stored.js";

export const MINUTE_MS = 60_000;
export const HALF_HOUR_MS = 30 * MINUTE_MS;
/** Longer than the overview's longest window. */
export const TOTALS_KEPT_MS = 32 * DAY_MS;

/** A row as it was committed, or as it is read back. */
export type IndexedRow = Pick<Row, "id" | "type" | "facets"> &
  Partial<Pick<StoredRow, "decision" | "allow" | "reason">>;

interface Total {
  start: number;
  columns: object;
  count: number;
}

export type Totals = Map<string, Total>;

export function count(totals: Totals, row: IndexedRow): void {
  const { facets, allow = null, reason = null } = row;
  const { tenant = null, server = null, kind = null, tool = null } = facets;
  const start = Math.floor(timeOfId(row.id) / MINUTE_MS) * MINUTE_MS;
  const name = [start, tenant, server, kind, allow, allow || tool, allow || reason].join("\n");
  const total = totals.get(name);
  if (total) return void total.count++;
  const columns = allow ? { tenant, server, kind, allow } : { tenant, server, kind, allow, tool, reason };
  totals.set(name, { start, columns, count: 1 });
}

export async function addTotals(tx: Queryable, parts: { totals: Totals }[], now: number): Promise<void> {
  const sums: Totals = new Map();
  for (const [name, total] of parts.flatMap(({ totals }) => [...totals])) {
    if (sums.has(name)) sums.get(name)!.count += total.count;
    else if (total.start >= now - TOTALS_KEPT_MS) sums.set(name, { ...total });
  }
  if (sums.size === 0) return;
  const lines = [...sums.values()].map(({ columns, ...total }) => ({
    key: hash("sha256", JSON.stringify(columns), "base64url"),
    ...columns,
    ...total,
  }));
  await tx.query(
    `INSERT INTO octroi.totals
     SELECT span, start / span * span, key, tenant, server, kind, allow, tool, reason, sum(count)
     FROM json_populate_recordset(NULL::octroi.totals, $1::text::json), unnest($2::integer[]) span
     GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
     ON CONFLICT (width, start, key) DO UPDATE SET count = totals.count + excluded.count`,
    [JSON.stringify(lines), [MINUTE_MS, HALF_HOUR_MS]],
  );
}
