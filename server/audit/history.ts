import type { Queryable } from "../store/database.js";
import { DAY_MS } from "../time/duration.js";
import { firstIdAt, isId, timeOfId } from "./id.js";
import { type DecisionBody, STORED_COLUMNS, type StoredRow } from "./stored.js";

/** A decision and the rows that follow from it. */
export interface History {
  decision: StoredRow;
  body: DecisionBody;
  redemption?: StoredRow;
  outcome?: StoredRow;
  release?: StoredRow;
}

/** Joins each of `decisions` to what followed it. */
export async function historiesOf(db: Queryable, decisions: StoredRow[]): Promise<History[]> {
  const allowed = decisions.filter((row) => row.allow).map((row) => row.id);
  const sequels = allowed.length === 0 ? [] : await sequelsOf(db, allowed);
  const byDecision = new Map(decisions.map((row) => [row.id, [row]]));
  for (const sequel of sequels) byDecision.get(sequel.decision!)!.push(sequel);
  return [...byDecision.values()].map((rows) => historyOf(rows)!);
}

function sequelsOf(db: Queryable, decisionIds: string[]): Promise<StoredRow[]> {
  return db.query(
    `SELECT ${STORED_COLUMNS} FROM octroi.records r WHERE ${FOLLOWS}`,
    followValues(decisionIds),
  );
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

const FOLLOWS = "r.decision = ANY ($1::uuid[]) AND r.id >= $2 AND r.type <> 'shadow'";

/** The bound spares older partitions. It leaves a day for replicas whose clocks differ. */
function followValues(ids: string[]): unknown[] {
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
    }
  );
}
