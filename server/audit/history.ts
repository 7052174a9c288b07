import type { Queryable } from "../store/database.js";
import { DAY_MS } from "../../clients/common/duration.js";
import { createBatcher } from "../concurrency/batcher.js";
import { firstIdAt, isId, timeOfId } from "./id.js";
import { loadPayloads } from "./payloads.js";
import type { RecentDecisions } from "./recent.js";
import { COLUMNS_WITHOUT_PAYLOAD, type Decided, type DecisionBody, type StoredRow } from "./stored.js";
import { dayOfId, readWindows, windowsOf, windowsOfDays } from "./windows.js";

const MAX_FOUND_AT_ONCE = 64;
const RECENT_MS = 7 * DAY_MS;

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
  const rows = await rowsOf(db, ids);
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
  const ids = approvals.map(({ id }) => id);
  const since = Math.min(...ids.map(timeOfId)) - DAY_MS;
  const until = Math.max(...approvals.map(({ expiresAt }) => Date.parse(expiresAt))) + DAY_MS;
  const events = await readWindows(await windowsOf(db, { since, until }), (window) =>
    db.query<StoredRow & { approval: string }>(
      `SELECT * FROM (
         SELECT ${COLUMNS_WITHOUT_PAYLOAD}, substring(r.body FROM '"details":\\{"id":"([^"]+)') AS approval
         FROM octroi.records r
         WHERE r.type = 'admin' AND r.reason IN ('approval.approve', 'approval.refuse') AND ${window}
       ) events WHERE approval = ANY ($1::text[])`,
      [ids],
    ),
  );
  return new Map(events.map((event) => [event.approval, event]));
}

/** Those of the decisions that have no outcome. */
export async function withoutOutcome(db: Queryable, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return [];
  const outcomes = await readWindows(await historyWindows(db, ids), (window) =>
    db.query<{ decision: string }>(
      `SELECT r.decision FROM octroi.records r WHERE ${FOLLOWS} AND r.type = 'outcome' AND ${window}`,
      [ids],
    ),
  );
  const finished = new Set(outcomes.map(({ decision }) => decision));
  return ids.filter((id) => !finished.has(id));
}

/** With no payload loaded. */
export async function findHistory(db: Queryable, id: string): Promise<History | undefined> {
  return isId(id) ? historyOf(await rowsOf(db, [id])) : undefined;
}

/** With the payloads of the decision and its outcome. */
export async function findWholeHistory(db: Queryable, id: string): Promise<History | undefined> {
  const history = await findHistory(db, id);
  if (history)
    await loadPayloads(db, history.outcome ? [history.decision, history.outcome] : [history.decision]);
  return history;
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

const FOLLOWS = "r.decision = ANY ($1::uuid[]) AND r.type <> 'shadow'";

async function rowsOf(db: Queryable, ids: string[]): Promise<StoredRow[]> {
  return readWindows(await historyWindows(db, ids), (window) => {
    const select = `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE ${window}`;
    return db.query<StoredRow>(
      `${select} AND r.id = ANY ($1::uuid[]) AND r.type = 'decision' UNION ALL ${select} AND ${FOLLOWS}`,
      [ids],
    );
  });
}

/** Where the decisions and their follow-up rows can be. */
async function historyWindows(db: Queryable, ids: string[]): Promise<string[]> {
  if (ids.every(isRecent)) return [`id >= '${followUpBound(ids)}'`];
  const later = await db.query<{ day: number }>(
    `SELECT day FROM octroi.open_days WHERE day >= $2
     UNION SELECT day FROM octroi.late_rows WHERE decision = ANY ($1::uuid[])`,
    [ids, dayOfId(followUpBound(ids))],
  );
  const near = ids.map(dayOfId).flatMap((day) => [Math.max(day - DAY_MS, 0), day, day + DAY_MS]);
  return windowsOfDays([...near, ...later.map(({ day }) => day)]);
}

/** Whether one statement can read every day since. It only chooses how to read, so any clock will do. */
export function isRecent(id: string): boolean {
  return timeOfId(id) > Date.now() - RECENT_MS;
}

/** `chainRows` dates no follow-up row much before its decision. The margin is for rows stored under schema 3. */
export function followUpBound(ids: string[]): string {
  return firstIdAt(Math.min(...ids.map(timeOfId)) - DAY_MS);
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
