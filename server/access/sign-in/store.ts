// Sessions in the database, so that every replica serves them.
import { type Actor, adminEventRow } from "../../audit/admin-events.js";
import { isId } from "../../audit/id.js";
import { columnText } from "../../audit/row.js";
import { change, type Control } from "../../control/change.js";
import type { Queryable } from "../../store/database.js";
import type { Role } from "../rights.js";
import type { Person } from "./person.js";

export interface Session {
  id: string;
  /** The digest of its secret. */
  digest: string;
  /** The role that `octroi login` asked for. Null in the console. */
  role: Role | null;
  person: Person;
  /** The provider's refresh token, sealed. */
  refresh: string | null;
  createdAt: Date;
  /** When the provider last vouched for the person. */
  confirmedAt: Date;
  expiresAt: Date;
  lastUsedAt?: Date | null;
}

export type ListedSession = Omit<Session, "digest" | "refresh">;

const COLUMNS = `id, digest, role, person, refresh, created_at AS "createdAt", confirmed_at AS "confirmedAt",
  expires_at AS "expiresAt", last_used_at AS "lastUsedAt"`;

async function sessionsOf(db: Queryable, sql: string, values: unknown[]): Promise<Session[]> {
  const rows = await db.query<Omit<Session, "person"> & { person: string }>(sql, values);
  return rows.map((row) => ({ ...row, person: JSON.parse(row.person) as Person }));
}

export function addSession({ recorder }: Control, session: Omit<Session, "confirmedAt">): Promise<void> {
  const { id, digest, role, person, refresh, createdAt, expiresAt } = session;
  return recorder.transact(`session ${id}`, async (tx) => {
    await tx.query(
      `INSERT INTO octroi.sessions (id, digest, role, subject, person, refresh, created_at, confirmed_at, expires_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $8)`,
      [id, digest, role, columnText(person.id), JSON.stringify(person), refresh, createdAt, expiresAt],
    );
    const by = { id, name: person.id, tenant: person.tenant };
    tx.record(adminEventRow(recorder.nextId(), { name: "session.start", by, details: { role, expiresAt } }));
  });
}

export async function findSession(db: Queryable, id: string): Promise<Session | undefined> {
  return (await sessionsOf(db, `SELECT ${COLUMNS} FROM octroi.sessions WHERE id = $1`, [id]))[0];
}

export async function listSessions(db: Queryable, now: number): Promise<ListedSession[]> {
  const sql = `SELECT ${COLUMNS} FROM octroi.sessions WHERE expires_at > $1 ORDER BY id`;
  return (await sessionsOf(db, sql, [new Date(now)])).map(({ digest, refresh, ...shown }) => shown);
}

/** Gives a session its secret, once. */
export async function replaceDigest(db: Queryable, from: string, to: string): Promise<Session | undefined> {
  const sql = `UPDATE octroi.sessions SET digest = $2 WHERE digest = $1 RETURNING ${COLUMNS}`;
  return (await sessionsOf(db, sql, [from, to]))[0];
}

/** Takes the sole right to renew a session, for `ms`, unless another replica has it or has renewed it since. */
export async function leaseRenewal(
  db: Queryable,
  session: Session,
  ms: number,
): Promise<Session | undefined> {
  const sql = `UPDATE octroi.sessions SET leased_until = clock_timestamp() + $3 * interval '1 millisecond'
    WHERE id = $1 AND confirmed_at = $2 AND (leased_until < clock_timestamp()) IS NOT FALSE RETURNING ${COLUMNS}`;
  return (await sessionsOf(db, sql, [session.id, session.confirmedAt, ms]))[0];
}

/** Saves what a renewal has learned. With `endLease`, another renewal may begin. */
export async function saveRenewal(db: Queryable, session: Session, endLease: boolean): Promise<void> {
  await db.query(
    `UPDATE octroi.sessions SET person = $2, refresh = $3, confirmed_at = $4,
       leased_until = CASE WHEN NOT $5 THEN leased_until END WHERE id = $1`,
    [session.id, JSON.stringify(session.person), session.refresh, session.confirmedAt, endLease],
  );
}

/** Ends one session, or all of one person's, on every replica. Resolves to their ids. */
export async function endSessions(
  control: Control,
  by: Actor,
  { id, subject }: { id?: string; subject?: string },
  cause?: string,
): Promise<string[]> {
  let ids: string[] = [];
  await change(control, async (tx) => {
    const sql = `DELETE FROM octroi.sessions WHERE id = $1 OR subject = $2 RETURNING ${COLUMNS}`;
    const ended = await sessionsOf(tx, sql, [id && isId(id) ? id : null, columnText(subject)]);
    ids = ended.map((session) => session.id);
    const person = ended[0]?.person;
    return (
      person && {
        name: "session.end",
        by,
        tenant: person.tenant,
        details: { ids, subject: person.id, cause },
      }
    );
  });
  return ids;
}
