// The history of active revisions. Each activation points to the one that a rollback would return to.
import { OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";
import { readStored } from "./revisions.js";

interface Activation {
  id: number;
  revision: string;
  behind: number | null;
  by: string;
}

/** Who makes a change, and when. */
export type Stamp = [by: string, at: Date];

const SELECT = "SELECT id, revision, behind, made_by AS by FROM octroi.activations";

export async function currentActivation(db: Queryable): Promise<Activation | undefined> {
  return (await db.query<Activation>(`${SELECT} ORDER BY id DESC LIMIT 1`))[0];
}

/** The revision that this one would replace or, if it is active, the one that it replaced. */
export async function revisionReplacedBy(db: Queryable, name: string): Promise<string> {
  const [other] = await db.query<Activation>(`${SELECT} WHERE revision <> $1 ORDER BY id DESC LIMIT 1`, [
    name,
  ]);
  if (other) return other.revision;
  throw new OctroiError(
    "nothing_behind",
    "no other bundle has been active, so there is none to compare with",
  );
}

/** `expected` is the id of the latest activation that the caller saw, or 0 if it saw none. */
export function checkExpected(current: Activation | undefined, expected: number | undefined): void {
  if (expected === undefined || expected === (current?.id ?? 0)) return;
  const since = current ? `${current.by} has since made ${current.revision} active` : "no bundle is active";
  throw new OctroiError("changed_since", `${since}, so nothing was changed`);
}

export async function rollbackStep(
  db: Queryable,
  expected?: number,
): Promise<{ current: Activation; target: Activation }> {
  const current = await currentActivation(db);
  checkExpected(current, expected);
  const [target] = await db.query<Activation>(`${SELECT} WHERE id = $1`, [current?.behind]);
  if (current && target) return { current, target };
  const message = current ? `nothing was active before ${current.revision}` : "no bundle has been active yet";
  throw new OctroiError("nothing_behind", `cannot roll back: ${message}`);
}

export async function addActivation(
  tx: Queryable,
  revision: string,
  behind: number | null | undefined,
  act: string,
  stamp: Stamp,
): Promise<void> {
  // The bundle was loaded before the lock was taken, and may have been pruned since.
  await readStored(tx, revision, "digest");
  await tx.query(
    `WITH promoted AS (UPDATE octroi.control SET shadow = NULL WHERE shadow = $1)
     INSERT INTO octroi.activations (revision, behind, act, made_by, made_at) VALUES ($1, $2, $3, $4, $5)`,
    [revision, behind, act, ...stamp],
  );
}
