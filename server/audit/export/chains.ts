// Reads the record chain by chain. Chains only grow at the end, so one position in each marks all that was read.
import type { Database, Queryable } from "../../store/database.js";
import { fullPayload } from "../compact.js";
import { daysOf, idsOfDay, type Span } from "../days.js";
import { withChainEnds } from "../index/parts.js";
import { loadPayloads } from "../payloads.js";
import { type Removal, removalFinder } from "../retention/removal.js";
import { allOf, type Condition, conditions } from "../search/filters.js";
import { COLUMNS_WITHOUT_PAYLOAD, pageReader, type Scope, type StoredRow } from "../stored.js";

export interface ChainedRow extends StoredRow {
  chain: string;
  seq: number;
  payloadDigest: string | null;
  hash: string;
  seal: string | null;
  /** The admin event that accounts for a payload that is gone. */
  removal?: Removal;
}

/** A position in a chain. `seq` is text, so that a forged value of any size can be read. */
export interface ChainPlace {
  day: number;
  chain: string;
  seq: string;
}

export interface ChainPage {
  rows: ChainedRow[];
  /** How far the chain has been read, hidden rows included. */
  seq: string;
}

const PAGE_ROWS = 1000;

const COLUMNS = `${COLUMNS_WITHOUT_PAYLOAD}, r.chain, r.seq, encode(r.payload_digest, 'hex') AS "payloadDigest",
  encode(r.hash, 'hex') AS hash, r.seal`;

/** The end of each of a day's chains, in one snapshot. */
export async function chainEnds(db: Queryable, day: number): Promise<ChainPlace[]> {
  const ends = await db.query<Omit<ChainPlace, "day">>(
    `${withChainEnds(day)} SELECT chain, seq::text FROM ends`,
  );
  return ends.reverse().map((end) => ({ day, ...end }));
}

/** Returns a function that reads a chain up to `end`, from its start or from `after`. */
export function chainReader(
  db: Database,
  scope: Scope = {},
  wanted: readonly Condition[] = [],
): (end: ChainPlace, after?: string) => AsyncGenerator<ChainPage> {
  const whole = pageReader(db);
  const confined = pageReader(db, scope);
  const addRemovals = removalFinder(whole);

  return async function* (end, after) {
    while (after !== end.seq) {
      const seq = await endOfPage(whole, between(end, after, end.seq));
      if (seq === undefined) return;
      const rows = await rowsWhere(confined, [...between(end, after, seq), ...wanted]);
      do {
        const loaded = rows.splice(0, await loadPayloads(whole, rows));
        for (const row of loaded) if (row.type === "decision") row.payload &&= fullPayload(row.payload);
        await addRemovals(loaded.filter((row) => row.payloadDigest !== null && row.payload === null));
        yield { rows: loaded, seq: rows.length > 0 ? String(loaded.at(-1)!.seq) : seq };
      } while (rows.length > 0);
      after = seq;
    }
  };
}

/** The matching rows of the days that overlap `span`, without those written since the read began. */
export async function* readRecord(
  db: Database,
  span: Span,
  scope?: Scope,
  wanted?: readonly Condition[],
): AsyncGenerator<ChainedRow[]> {
  const whole = pageReader(db);
  const days: number[] = [];
  for await (const day of daysOf(whole, span)) days.unshift(day);
  // Find the newest ends first, so that every row that an included checkpoint names is included too.
  const ends: ChainPlace[][] = [];
  for (const day of days) ends.unshift(await chainEnds(whole, day));
  const read = chainReader(db, scope, wanted);
  for (const end of ends.flat()) for await (const { rows } of read(end)) yield rows;
}

function between({ day, chain }: ChainPlace, after: string | undefined, through: string): Condition[] {
  const [first, last] = idsOfDay(day);
  return conditions(
    ["id >=", first],
    ["id <=", last],
    ["chain =", chain],
    ["seq >", after],
    ["seq <=", through],
  );
}

/** Pages are cut by `seq`, so hidden rows count towards the limit and rows with the same `seq` stay together. */
async function endOfPage(db: Queryable, unread: Condition[]): Promise<string | undefined> {
  const values: unknown[] = [];
  const [page] = await db.query<{ seq: string | null }>(
    `SELECT max(seq)::text AS seq FROM (
       SELECT seq FROM octroi.records r WHERE ${allOf(unread, values)} ORDER BY seq LIMIT ${PAGE_ROWS}) page`,
    values,
  );
  return page!.seq ?? undefined;
}

function rowsWhere(db: Queryable, all: Condition[]): Promise<ChainedRow[]> {
  const values: unknown[] = [];
  return db.query(
    `SELECT ${COLUMNS} FROM octroi.records r WHERE ${allOf(all, values)} ORDER BY r.seq`,
    values,
  );
}
