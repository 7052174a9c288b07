// One bounded step of a search.
import type { Queryable } from "../../store/database.js";
import { inDay } from "../days.js";
import { timeOfId } from "../id.js";
import { DECODED_AFTER } from "../index/guess.js";
import { rowsOfPart, sizeOf } from "../index/parts.js";
import { allOf, type Condition, conditions } from "./filters.js";
import { type Candidate, endAt, type Lookup, planStep, type Range, throughDay } from "./plan.js";

export interface Walk extends Lookup {
  columns: Condition[];
  range: Range;
  /** How many ids are wanted from one step. */
  count: number;
}

export interface ScanPage {
  ids: string[];
  /** Where the next step starts; absent when nothing is left. */
  next?: string;
}

/** If the index is further behind than this, as after an upgrade, the day is read in the order of its ids. */
const MAX_TAIL_ROWS = 50_000;
const MAX_ROWS_WALKED = 10_000;

/** `planner` only finds where to look. It sees every tenant's rows, because hidden rows take time to scan too. */
export async function scanPage(
  reader: Queryable,
  planner: Queryable,
  walk: Walk,
  cursor: string | undefined,
): Promise<ScanPage> {
  const { order, count } = walk;
  const whole = rangeAfter(walk, cursor?.toLowerCase());
  const { segments, tails, ...plan } = await planStep(planner, walk, whole);
  const unindexedDay = tails.reduce((sum, tail) => sum + sizeOf(tail), 0) > MAX_TAIL_ROWS && tails[0]!.day;
  const parts = [...segments, ...tails];
  const days = [...new Set(parts.map(({ day }) => day))].sort((a, b) => (order === "asc" ? a - b : b - a));

  let { range } = plan;
  const ids: string[] = [];
  for (const day of days) {
    if (day === unindexedDay) range = await walkableRange(planner, walk, range, day);
    const wanted = [
      ...walk.columns,
      ...conditions(["id >=", range.from], ["id <", range.to], ["id <>", cursor]),
    ];
    const ofDay = day === unindexedDay ? undefined : parts.filter((part) => part.day === day);
    ids.push(...(await readIds(reader, { ...walk, columns: wanted, count: count - ids.length }, day, ofDay)));
    if (ids.length === count) return { ids, next: ids.at(-1) };
    if (day === unindexedDay) break;
  }
  const end = order === "asc" ? "to" : "from";
  return { ids, next: range[end] === whole[end] ? undefined : range[end] };
}

function rangeAfter({ range, order }: Walk, cursor: string | undefined): Range {
  if (cursor === undefined) return range;
  if (order === "asc") return cursor > range.from ? { ...range, from: cursor } : range;
  return cursor < range.to ? { ...range, to: cursor } : range;
}

/** With no `parts`, it reads the day in the order of its ids. */
async function readIds(
  db: Queryable,
  { columns, target, order, count }: Walk,
  day: number,
  parts?: Candidate[],
): Promise<string[]> {
  const values: unknown[] = parts
    ? (["chain", "after", "last", "named"] as const).map((key) => parts.map((part) => part[key] ?? false))
    : [];
  const rows = parts
    ? `unnest($1::uuid[], $2::text[]::bigint[], $3::text[]::bigint[], $4::boolean[]) part (chain, after_seq, last_seq, named),
       LATERAL ${rowsOfPart(day)} r WHERE`
    : `octroi.records r WHERE ${inDay(day)} AND`;
  let wanted = allOf(columns, values);
  const word = parts && target?.own.match(/[\w.@-]+$/)?.[0];
  if (word) wanted += ` AND (NOT part.named OR ${mayName(day, word, values)})`;
  // A row that was indexed during the planning is in both a tail and a segment.
  const found = await db.query<{ id: string }>(
    `SELECT DISTINCT r.id FROM ${rows} r.type = 'decision' AND ${wanted} ORDER BY r.id ${order} LIMIT ${count}`,
    values,
  );
  return found.map(({ id }) => id);
}

/** SQL that spares loading the payloads that can't spell `word`. Text that is not ASCII may spell it in other ways. */
function mayName(day: number, word: string, values: unknown[]): string {
  const patterns = [word, ...DECODED_AFTER].map((each) => `%${each}%`);
  return `(SELECT octet_length(content) > length(content) OR lower(content COLLATE "C") LIKE ANY ($${values.push(patterns)}::text[])
    FROM octroi.payloads WHERE id = r.id AND ${inDay(day)})`;
}

async function walkableRange(db: Queryable, { order }: Walk, range: Range, day: number): Promise<Range> {
  const [last] = await db.query<{ id: string }>(
    `SELECT id FROM octroi.records WHERE ${inDay(day)} AND id >= $1 AND id < $2
     ORDER BY id ${order} OFFSET ${MAX_ROWS_WALKED} LIMIT 1`,
    [range.from, range.to],
  );
  return last
    ? endAt(range, order, timeOfId(last.id) + (order === "asc" ? 1 : 0))
    : throughDay(range, order, day);
}
