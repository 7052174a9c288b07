// Turns a chain's tail into segments.
import { setImmediate } from "node:timers/promises";
import { type Database, lockNamed, type Queryable } from "../../store/database.js";
import { DAY_MS } from "../../time/duration.js";
import { inDay } from "../days.js";
import { timeOfId } from "../id.js";
import { loadPayloads } from "../payloads.js";
import { FACETS } from "../row.js";
import { PLAN_BY_INDEX, type StoredRow } from "../stored.js";
import { dayOfId } from "../windows.js";
import { bloomOf, MATCHES_ALL } from "./bloom.js";
import type { Part } from "./parts.js";
import { targetNames, termsOfName } from "./targets.js";
import { addTotals } from "./totals.js";

export const SEGMENT_ROWS = 256;
const INDEX_LOCK = lockNamed("search index");

const SEGMENTS_AT_ONCE = 4;
/** After this long, a tail becomes a segment however short it is. */
const TAIL_MS = 3_600_000;
/** A segment with more terms than this gets no filter, and every search reads it. */
const MAX_TERMS = 50_000;
const SEARCHED = [...FACETS, "reason", "allow"] as const;

type IndexedRow = Omit<StoredRow, "body" | "revision"> & { seq: string };

/** Runs `work` under the index's lock, which jobs, replicas and removals take in turn. */
export async function withIndex<T>(db: Database, work: (tx: Queryable) => Promise<T>): Promise<T> {
  // PGlite never yields to the event loop, so yield here to let waiting decisions run.
  await setImmediate();
  return db.transaction((tx) => tx.script(PLAN_BY_INDEX).then(() => work(tx)), INDEX_LOCK);
}

/** Indexes the start of a tail, and resolves to whether more of it may be ready. */
export async function indexTail(tx: Queryable, { day, chain, last }: Part, now: number): Promise<boolean> {
  // Another replica may have indexed some of it since the tail was found.
  const [indexed] = await tx.query<{ seq: string }>(
    "SELECT coalesce(max(last_seq), 0)::text AS seq FROM octroi.segments WHERE day = $1 AND chain = $2",
    [day, chain],
  );
  let after = indexed!.seq;
  const rows = await readRows(tx, { day, chain, after, last }, SEGMENTS_AT_ONCE * SEGMENT_ROWS);
  const isFull = rows.length === SEGMENTS_AT_ONCE * SEGMENT_ROWS;
  const rest = rows.length % SEGMENT_ROWS;
  if (rest > 0 && timeOfId(rows.at(-rest)!.id) > now - TAIL_MS) rows.length -= rest;

  for (let start = 0; start < rows.length; start += SEGMENT_ROWS) {
    const segment = rows.slice(start, start + SEGMENT_ROWS);
    await addSegment(tx, { day, chain, after, last: segment.at(-1)!.seq }, segment);
    after = segment.at(-1)!.seq;
  }
  await addLateRows(tx, day, rows);
  await addTotals(tx, rows.filter(isDecision), now);
  return isFull;
}

/** Makes a segment's filter again, from the payloads that remain. */
export async function refilter(tx: Queryable, part: Part): Promise<void> {
  const terms = await filterOf(tx, await readRows(tx, part, null));
  await tx.query(
    "UPDATE octroi.segments SET terms = $4 WHERE (day, chain, last_seq) = ($1, $2, $3::text::bigint)",
    [...[part.day, part.chain, part.last], terms],
  );
}

function isDecision({ type }: IndexedRow): boolean {
  return type === "decision";
}

function readRows(
  tx: Queryable,
  { day, chain, after, last }: Part,
  limit: number | null,
): Promise<IndexedRow[]> {
  return tx.query(
    `SELECT id, seq::text, type, decision, ${SEARCHED.join(", ")}, NULL AS payload FROM octroi.records r
     WHERE ${inDay(day)} AND chain = $1 AND seq > $2::text::bigint AND seq <= $3::text::bigint ORDER BY r.seq LIMIT $4`,
    [chain, after, last, limit],
  );
}

async function addSegment(
  tx: Queryable,
  { day, chain, after, last }: Part,
  rows: IndexedRow[],
): Promise<void> {
  const ids = rows.map(({ id }) => id).sort();
  const unfinished = rows.some(({ allow }) => allow) ? null : false;
  await tx.query(
    `INSERT INTO octroi.segments VALUES ($1, $2, $3::text::bigint, $4::text::bigint, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
    [day, chain, after, last, ids[0], ids.at(-1), await filterOf(tx, rows), unfinished],
  );
}

async function filterOf(tx: Queryable, rows: IndexedRow[]): Promise<Buffer> {
  const decisions = rows.filter(isDecision);
  const terms = new Set<string>();
  for (const column of SEARCHED) {
    for (const value of new Set(decisions.map((row) => row[column])))
      if (value !== null) terms.add(`${column} = ${value}`);
  }
  while (decisions.length > 0) {
    for (const row of decisions.splice(0, await loadPayloads(tx, decisions))) {
      if (!addTargets(terms, row.payload)) return MATCHES_ALL;
      row.payload = null;
    }
  }
  return bloomOf(terms);
}

/** Returns false if the targets are too many, or if someone has damaged the payload. */
function addTargets(terms: Set<string>, payload: string | null): boolean {
  try {
    for (const name of payload === null ? [] : targetNames(payload)) {
      for (const term of termsOfName(name)) terms.add(term);
      if (terms.size > MAX_TERMS) return false;
    }
    return true;
  } catch {
    return false;
  }
}

async function addLateRows(tx: Queryable, day: number, rows: IndexedRow[]): Promise<void> {
  const late = rows.flatMap(({ decision }) =>
    decision && dayOfId(decision) < day - DAY_MS ? [decision] : [],
  );
  if (late.length > 0)
    await tx.query("INSERT INTO octroi.late_rows SELECT unnest($1::uuid[]), $2 ON CONFLICT DO NOTHING", [
      late,
      day,
    ]);
}
