// One bounded step of a search along an index.
import type { Queryable } from "../../store/database.js";
import { firstIdAt, timeOfId } from "../id.js";
import { allOf, type Condition, conditions } from "./filters.js";

export interface Walk {
  columns: Condition[];
  span: Condition[];
  order: "asc" | "desc";
  /** How many ids are wanted from one step. */
  count: number;
}

export interface ScanPage {
  ids: string[];
  /** Where the next step starts; absent when nothing is left. */
  next?: string;
}

/** The condition whose index to scan, and the id to stop at. Without `end`, one scan finishes the search. */
interface ScanPlan {
  along?: Condition;
  end?: string;
}

const MAX_ROWS_WALKED = 5000;

/** The values that are too common for the indexes to hold. */
const UNINDEXED = new Set(["kind = read", "reason = granted", "allow = true"]);

/** `planner` only finds where to stop. It sees every tenant's rows, because hidden rows take time to scan too. */
export async function scanPage(
  reader: Queryable,
  planner: Queryable,
  walk: Walk,
  cursor: string | undefined,
): Promise<ScanPage> {
  const [ahead, behind] = walk.order === "asc" ? ["id >", "id <"] : ["id <", "id >"];
  const span = [...walk.span, ...conditions([ahead, cursor])];
  const { along, end } = await planScan(planner, { ...walk, span });
  const values: unknown[] = [];
  const walked = allOf([...span, ...conditions([behind, end]), ...(along ? [along] : [])], values);
  const rest = allOf(
    walk.columns.filter((condition) => condition !== along),
    values,
  );
  // OFFSET keeps PostgreSQL from moving to the index of another condition.
  const rows = await reader.query<{ id: string }>(
    `SELECT id FROM (
       SELECT * FROM octroi.records r WHERE r.type = 'decision' AND ${walked} ORDER BY id ${walk.order} OFFSET 0
     ) r WHERE ${rest} ORDER BY id ${walk.order} LIMIT ${walk.count}`,
    values,
  );
  const ids = rows.map(({ id }) => id);
  return { ids, next: ids.length === walk.count ? ids.at(-1) : end };
}

/** Picks the index that covers the longest time within the row limit, since common filters may be rare together. */
async function planScan(db: Queryable, walk: Walk): Promise<ScanPlan> {
  const indexed = walk.columns.filter(
    (condition) => condition[0] !== "body LIKE" && !UNINDEXED.has(condition.join(" ")),
  );
  if (walk.columns.length <= Math.min(indexed.length, 1)) return { along: indexed[0] };
  let best: ScanPlan | undefined;
  for (const along of indexed.length > 0 ? indexed : [undefined]) {
    const end = await endOfStep(db, walk, along);
    if (end === undefined) return { along };
    if (!best || end > best.end! === (walk.order === "asc")) best = { along, end };
  }
  return best!;
}

async function endOfStep(
  db: Queryable,
  { span, order }: Walk,
  along?: Condition,
): Promise<string | undefined> {
  const values: unknown[] = [];
  const [last] = await db.query<{ id: string }>(
    `SELECT id FROM octroi.records r WHERE r.type = 'decision' AND ${allOf(along ? [...span, along] : span, values)}
     ORDER BY id ${order} OFFSET ${MAX_ROWS_WALKED} LIMIT 1`,
    values,
  );
  return last && firstIdAt(timeOfId(last.id) + (order === "asc" ? 1 : 0));
}
