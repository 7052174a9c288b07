import type { Queryable } from "../store/database.js";
import { DAY_MS } from "../time/duration.js";
import { createBatcher } from "../concurrency/batcher.js";
import { firstIdAt, isId, timeOfId } from "./id.js";
import type { RecentDecisions } from "./recent.js";
import {
  COLUMNS_WITHOUT_PAYLOAD,
  type Decided,
  type DecisionBody,
  STORED_COLUMNS,
  type StoredRow,
} from "./stored.js";

const MAX_FOUND_AT_ONCE = 64;

export type { Decided };

/** A decision and the rows that follow from it. */
export interface History extends Decided {
  redemption?: StoredRow;
  outcome?: StoredRow;
  release?: StoredRow;
  /** The Screen calls that found a canary. */
  screenings: StoredRow[];
  /** The admin event that answered its approval. Only `historiesOf` looks for it. */
  answer?: StoredRow;
}

/** The histories of the decisions among `ids`, in that order, with no payload loaded. */
export async function historiesOf(db: Queryable, ids: string[]): Promise<History[]> {
  if (ids.length === 0) return [];
  const rows = await db.query<StoredRow>(
    `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE r.id = ANY ($1::uuid[]) AND r.type = 'decision'
     UNION ALL SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE ${FOLLOWS}`,
    followValues(ids),
  );
  const byDecision = new Map(ids.map((id) => [id, [] as StoredRow[]]));
  for (const row of rows) byDecision.get(row.type === "decision" ? row.id : row.decision!)!.push(row);
  const histories = [...byDecision.values()].flatMap((each) => historyOf(each) ?? []);
  const answers = await answersTo(
    db,
    histories.flatMap(({ body }) => body.approval ?? []),
  );
  return histories.map((history) => ({ ...history, answer: answers.get(history.body.approval?.id) }));
}

/** Finds approvers' answers by approval id, since an answer's row refers only to the decision that requested it. */
async function answersTo(
  db: Queryable,
  approvals: { id: string; expiresAt: string }[],
): Promise<Map<string | undefined, StoredRow>> {
  if (approvals.length === 0) return new Map();
  const events = await db.query<StoredRow & { approval: string }>(
    `SELECT * FROM (
       SELECT ${COLUMNS_WITHOUT_PAYLOAD}, substring(r.body FROM '"details":\\{"id":"([^"]+)') AS approval
       FROM octroi.records r
       WHERE r.type = 'admin' AND r.reason IN ('approval.approve', 'approval.refuse') AND r.id >= $2 AND r.id < $3
     ) events WHERE approval = ANY ($1::text[])`,
    [
      ...followValues(approvals.map(({ id }) => id)),
      firstIdAt(Math.max(...approvals.map(({ expiresAt }) => Date.parse(expiresAt))) + DAY_MS),
    ],
  );
  return new Map(events.map((event) => [event.approval, event]));
}

/** Those of the decisions that have no outcome. */
export async function withoutOutcome(db: Queryable, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const outcomes = await db.query<{ decision: string }>(
    `SELECT r.decision FROM octroi.records r WHERE ${FOLLOWS} AND r.type = 'outcome'`,
    followValues(ids),
  );
  const finished = new Set(outcomes.map(({ decision }) => decision));
  return ids.filter((id) => !finished.has(id));
}

export async function findHistory(
  db: Queryable,
  id: string,
  columns = STORED_COLUMNS,
): Promise<History | undefined> {
  if (!isId(id)) return undefined;
  const rows = await db.query<StoredRow>(
    `SELECT ${columns} FROM octroi.records r WHERE r.id = $3 AND r.type = 'decision'
     UNION ALL SELECT ${columns} FROM octroi.records r WHERE ${FOLLOWS}`,
    [...followValues([id]), id],
  );
  return historyOf(rows);
}

export type FindDecided = (id: string) => Promise<Decided | undefined>;

/** Reads decisions' own rows, with one query for all that are asked for at about the same time. */
export function decidedFinder(db: Queryable, recent: RecentDecisions): FindDecided {
  const sql = `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE r.id = ANY ($1::uuid[])`;
  const groups = createBatcher((ids: string[]) => db.query<StoredRow>(sql, [ids]), {
    items: MAX_FOUND_AT_ONCE,
  });
  return async (text) => {
    const id = text.toLowerCase();
    if (!isId(id)) return undefined;
    return recent.take(id) ?? historyOf((await groups.add(id)).filter((row) => row.id === id));
  };
}

const FOLLOWS = "r.decision = ANY ($1::uuid[]) AND r.id >= $2 AND r.type <> 'shadow'";

/**
 * The bound spares older partitions. `chainRows` dates no follow-up row much before its decision, and the day's margin
 * is for rows that an earlier release wrote.
 */
export function followValues(ids: string[]): unknown[] {
  return [ids, firstIdAt(Math.min(...ids.map(timeOfId)) - DAY_MS)];
}

function historyOf(rows: StoredRow[]): History | undefined {
  const decision = rows.find((row) => row.type === "decision");
  return (
    decision && {
      decision,
      body: JSON.parse(decision.body) as DecisionBody,
      redemption: rows.find((row) => row.type === "redemption"),
      outcome: rows.find((row) => row.type === "outcome"),
      release: rows.find((row) => row.type === "admin" && row.reason === "decision.release"),
      screenings: rows.filter((row) => row.type === "screening"),
    }
  );
}
