// Group commit: rows that arrive during one commit are written together in the next.
import { lockNamed, type Queryable } from "../../store/database.js";
import { createBatcher } from "../../concurrency/batcher.js";
import { appendChained, type Chained, chainRows, type Head } from "../chain.js";
import { followUpBound, isRecent } from "../history.js";
import type { Row } from "../row.js";
import type { WriterOptions } from "./options.js";

const MAX_GROUP_LENGTH = 4 << 20;
const MAX_GROUP_ROWS = 1000;
/** Enough rows to be worth a commit, which then overlaps the rest of the tick's work. */
const START_AT_ROWS = 16;
/** Each outcome takes a slot in PostgreSQL's shared lock table. */
const MAX_GROUP_OUTCOMES = 64;

export interface GroupWriter<Result> {
  append(row: Row): Promise<Result>;
  queued(): number;
}

/** The lock that serializes redeeming, completing and releasing one call, across replicas. */
export function decisionLock(id: string): string {
  return `decision ${id.toLowerCase()}`;
}

export function rowWriter(options: WriterOptions): GroupWriter<void> {
  const extend = ownChain(options);
  const send = (chained: Chained) => appendChained(options.store.record, chained).then(() => true);
  const groups = createBatcher(async (rows: Row[]) => void (await extend(rows, send)), {
    items: MAX_GROUP_ROWS,
    startAt: START_AT_ROWS,
    size: MAX_GROUP_LENGTH,
  });
  return { append: (row) => groups.add(row, lengthOf(row)), queued: () => groups.waiting() };
}

/**
 * Takes an outcome only if its decision's lock is free, and the call was neither redeemed nor completed. Calls that
 * hold claims have a writer of their own, because a claim's row may be locked.
 */
export function outcomeWriter(options: WriterOptions, claimed: boolean): GroupWriter<boolean> {
  const extend = ownChain(options);

  async function writeUncontested(all: Row[]): Promise<Set<Row>> {
    const decisions = new Set<string>();
    let rows = all.filter((row) => !decisions.has(row.decision!) && decisions.add(row.decision!));
    async function send(chained: Chained): Promise<boolean> {
      const ids = rows.map((row) => row.decision!);
      const contested = await (claimed
        ? options.store.state.transaction(async (tx) => {
            const found = await appendOutcomes(tx, ids, chained);
            if (found.length === 0) await options.withOutcomes(tx, ids);
            return found;
          })
        : appendOutcomes(options.store.record, ids, chained));
      rows = rows.filter((row) => !contested.some(({ id }) => id === row.decision));
      return contested.length === 0;
    }
    // Dropping a contested row changes the later hashes, so the remaining rows are chained again.
    while (rows.length > 0 && !(await extend(rows, send)));
    return new Set(rows);
  }

  const groups = createBatcher(writeUncontested, {
    items: MAX_GROUP_OUTCOMES,
    startAt: START_AT_ROWS,
    size: MAX_GROUP_LENGTH,
  });
  return {
    append: async (row) => isRecent(row.decision!) && (await groups.add(row, lengthOf(row))).has(row),
    queued: () => groups.waiting(),
  };
}

/** Writes all the rows, or else none, and then resolves to the decisions that stand in the way. */
function appendOutcomes(
  db: Queryable,
  ids: string[],
  { lines, newDays }: Chained,
): Promise<{ id: string }[]> {
  // The driver would escape each item of an array, and these need none.
  const [decisions, locks] = [ids, ids.map((id) => lockNamed(decisionLock(id)))].map(
    (list) => `{${list.join()}}`,
  );
  return db.query(
    "SELECT id FROM octroi.append_outcomes($1::text::uuid[], $2, $3::text::bigint[], $4, $5::text[]::date[]) id",
    [decisions, followUpBound(ids), locks, lines, newDays],
  );
}

/** Commits `rows` at a chain's end through `send`, which resolves to false if it wrote nothing. */
type Extend = (rows: Row[], send: (chained: Chained) => Promise<boolean>) => Promise<boolean>;

function ownChain(options: WriterOptions): Extend {
  let tail: Head | undefined;
  return async (rows, send) => {
    const started = performance.now();
    try {
      const chained = chainRows(options.key, tail, rows);
      if (!(await send(chained))) return false;
      tail = chained.heads.at(-1);
      options.onCommit(chained, (performance.now() - started) / 1000);
      return true;
    } catch (error) {
      // The commit may still have succeeded, so the chain's end is unknown. Start a new chain.
      tail = undefined;
      options.onFailure(error);
      throw error;
    }
  };
}

function lengthOf({ body, payload }: Row): number {
  return body.length + (payload?.length ?? 0);
}
