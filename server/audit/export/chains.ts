// Reads the record chain by chain. Chains only grow at the end, so one position in each marks all that was read.
import { isDeepStrictEqual } from "node:util";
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

/** The end of each of these days' chains, in one snapshot. */
export async function chainEnds(db: Queryable, ...days: number[]): Promise<ChainPlace[]> {
  const ofDay = (day: number): string =>
    `(${withChainEnds(day)} SELECT ${day}::bigint AS day, chain, seq::text FROM ends)`;
  return (await db.query<ChainPlace>(days.map(ofDay).join(" UNION ALL "))).reverse();
}

/**
 * The end of every chain as of one moment, since a checkpoint may name rows of any day. One statement for all days would
 * lock every partition, so only the days that are growing share one. The others must be the same before and after it.
 */
async function recordEnds(db: Queryable, span: Span): Promise<ChainPlace[]> {
  async function endsByDay(): Promise<Map<number, ChainPlace[]>> {
    const ends = new Map<number, ChainPlace[]>();
    for await (const day of daysOf(db, span)) ends.set(day, await chainEnds(db, day));
    return ends;
  }

  const before = await endsByDay();
  let growing: number[] = [];
  let snapshot: ChainPlace[] = [];
  for (;;) {
    const after = await endsByDay();
    const days = [...after.keys()];
    const changed = days.filter((day) => !isDeepStrictEqual(after.get(day), before.get(day)));
    if (changed.every((day) => growing.includes(day)))
      return days.flatMap((day) =>
        growing.includes(day) ? snapshot.filter((end) => end.day === day) : after.get(day)!,
      );
    growing = changed;
    snapshot = await chainEnds(db, ...growing);
  }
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
  const read = chainReader(db, scope, wanted);
  for (const end of await recordEnds(pageReader(db), span))
    for await (const { rows } of read(end)) yield rows;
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
