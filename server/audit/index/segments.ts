// Turns a chain's tail into segments.
import { setImmediate } from "node:timers/promises";
import { type Database, lockNamed, type Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { inDay } from "../days.js";
import { firstIdAt, timeOfId } from "../id.js";
import { loadPayloads } from "../payloads.js";
import { PAYLOADS_AT_ONCE, readPayloads } from "../reader/reader.js";
import { FACETS } from "../row.js";
import { PLAN_BY_INDEX, storedFacets, type StoredRow } from "../stored.js";
import { bloomOf, MATCHES_ALL } from "./bloom.js";
import type { Part } from "./parts.js";
import { addRow, addTerms, newSummary, SEGMENT_ROWS, type Summary } from "./summary.js";
import { addTotals, MINUTE_MS } from "./totals.js";

/** After this long, a tail becomes a segment however short it is. */
export const TAIL_MS = 3_600_000;

const INDEX_LOCK = lockNamed("search index");
const ROWS_AT_ONCE = 4 * SEGMENT_ROWS;

type Chain = Pick<Part, "day" | "chain">;
type ReadRow = StoredRow & { seq: string };

/** Runs `work` under the index's lock, which jobs, replicas and removals take in turn. */
export async function withIndex<T>(db: Database, work: (tx: Queryable) => Promise<T>): Promise<T> {
  // PGlite never yields to the event loop, so yield here to let waiting decisions run.
  await setImmediate();
  return db.transaction((tx) => tx.script(PLAN_BY_INDEX).then(() => work(tx)), INDEX_LOCK);
}

/** Indexes the start of a tail from the table, and resolves to whether more of it may be ready. */
export async function indexTail(tx: Queryable, tail: Omit<Part, "after">, now: number): Promise<boolean> {
  // Another replica may have indexed some of it since the tail was found.
  let after = await indexedUpTo(tx, tail);
  const rows = await readRows(tx, { ...tail, after }, ROWS_AT_ONCE);
  const isFull = rows.length === ROWS_AT_ONCE;
  const summaries: Summary[] = [];
  while (rows.length > 0) {
    const length = rows.findIndex(({ seq }) => Number(seq) % SEGMENT_ROWS === 0) + 1 || rows.length;
    const segment = rows.splice(0, Math.min(length, SEGMENT_ROWS));
    const mayGrow = segment.length < SEGMENT_ROWS && Number(segment.at(-1)!.seq) % SEGMENT_ROWS !== 0;
    if (mayGrow && (isFull || timeOfId(segment[0]!.id) > now - TAIL_MS)) break;
    summaries.push(await summarize(tx, after, segment));
    after = segment.at(-1)!.seq;
  }
  await addSegments(tx, tail, summaries, now);
  return isFull;
}

/** Indexes a chain from summaries that were made at its commits. Resolves to false if the table must be read. */
export async function indexSummaries(
  tx: Queryable,
  chain: Chain,
  summaries: Summary[],
  now: number,
): Promise<boolean> {
  const after = await indexedUpTo(tx, chain);
  const fresh = summaries.filter(({ last }) => Number(last) > Number(after));
  if (fresh.length === 0) return true;
  const continues = fresh.every((summary, index) => summary.after === (fresh[index - 1]?.last ?? after));
  if (!continues || (await isRemovalSince(tx, timeOfId(fresh[0]!.leastId)))) return false;
  await addSegments(tx, chain, fresh, now);
  return true;
}

/** Makes a segment's filter again, from the payloads that remain. */
export async function refilter(tx: Queryable, part: Part): Promise<void> {
  const rows = await readRows(tx, part, null);
  const terms = rows.length > 0 ? (await summarize(tx, part.after, rows)).terms : new Set<number>();
  await tx.query(
    "UPDATE octroi.segments SET bloom = $4 WHERE (day, chain, last_seq) = ($1, $2, $3::text::bigint)",
    [part.day, part.chain, part.last, filterOf(terms)],
  );
}

async function indexedUpTo(tx: Queryable, { day, chain }: Chain): Promise<string> {
  const [indexed] = await tx.query<{ seq: string }>(
    "SELECT coalesce(max(last_seq), 0)::text AS seq FROM octroi.segments WHERE day = $1 AND chain = $2",
    [day, chain],
  );
  return indexed!.seq;
}

/** A summary may hold targets that were erased after it was made. A later removal clears its filter by itself. */
async function isRemovalSince(tx: Queryable, moment: number): Promise<boolean> {
  const removals = await tx.query(
    `SELECT FROM octroi.records WHERE type = 'admin' AND reason LIKE 'record.%'
       AND id >= '${firstIdAt(moment - MINUTE_MS)}' AND id < '${firstIdAt(moment + DAY_MS)}' LIMIT 1`,
  );
  return removals.length > 0;
}

function readRows(
  tx: Queryable,
  { day, chain, after, last }: Part,
  limit: number | null,
): Promise<ReadRow[]> {
  return tx.query(
    `SELECT id, seq::text, type, decision, ${FACETS.join(", ")}, reason, allow, body, NULL AS payload FROM octroi.records r
     WHERE ${inDay(day)} AND chain = $1 AND seq > $2::text::bigint AND seq <= $3::text::bigint ORDER BY r.seq LIMIT $4`,
    [chain, after, last, limit],
  );
}

async function summarize(tx: Queryable, after: string, rows: ReadRow[]): Promise<Summary> {
  const summary = { ...newSummary(after, rows[0]!), last: rows.at(-1)!.seq };
  for (const row of rows) addRow(summary, { ...row, facets: storedFacets(row) });
  const decisions = rows.filter(({ type }) => type === "decision");
  while (decisions.length > 0 && summary.terms) {
    const loaded = decisions.splice(0, await loadPayloads(tx, decisions));
    const payloads = loaded.flatMap(({ payload }) => payload ?? []);
    for (const row of loaded) row.payload = null;
    while (payloads.length > 0 && summary.terms) {
      // A segment whose terms are not known is read by every search.
      const terms = await readPayloads("terms", payloads.splice(0, PAYLOADS_AT_ONCE));
      if (terms) addTerms(summary, terms);
      else summary.terms = undefined;
    }
  }
  return summary;
}

function filterOf(terms: Summary["terms"]): Buffer {
  return terms ? bloomOf(terms) : MATCHES_ALL;
}

async function addSegments(
  tx: Queryable,
  { day, chain }: Chain,
  summaries: Summary[],
  now: number,
): Promise<void> {
  if (summaries.length === 0) return;
  const segments = summaries.map(({ after, last, leastId, greatestId, terms, hasAllow }) => ({
    day,
    chain,
    after_seq: after,
    last_seq: last,
    least_id: leastId,
    greatest_id: greatestId,
    bloom: `\\x${filterOf(terms).toString("hex")}`,
    unfinished: hasAllow ? null : false,
  }));
  await tx.query(
    `WITH late AS (INSERT INTO octroi.late_rows SELECT unnest($2::uuid[]), $3 ON CONFLICT DO NOTHING)
     INSERT INTO octroi.segments SELECT * FROM json_populate_recordset(NULL::octroi.segments, $1::text::json)
     ON CONFLICT DO NOTHING`,
    [JSON.stringify(segments), summaries.flatMap(({ late }) => late), day],
  );
  await addTotals(tx, summaries, now);
}
