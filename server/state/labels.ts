// What a subject has read. Tenants keep their labels apart. A call that names no tenant may come from the same person
// as any call with its subject's id, so labels pass between it and each tenant.
import type { Subject } from "../call.js";
import { lockNamed, type Queryable } from "../store/database.js";
import { keyOf, subjectKeyOf } from "./keys.js";

/** Where a subject's labels from every tenant are gathered, for its calls that name none. */
function allTenantsKey(id: string): string {
  return keyOf("all tenants", undefined, id);
}

export async function readLabels(db: Queryable, subject: Subject, now: number): Promise<string[]> {
  const { tenant, id } = subject;
  const rows = await db.query<{ label: string }>(
    "SELECT DISTINCT label FROM octroi.labels WHERE holder IN ($1, $2) AND expires_at > $3",
    [subjectKeyOf({ id }), tenant === undefined ? allTenantsKey(id) : subjectKeyOf(subject), new Date(now)],
  );
  return rows.map((row) => row.label).sort();
}

/** Makes a tenant's transaction, which holds its own subject's lock, also wait for the calls that name no tenant. */
export async function lockLabels(tx: Queryable, { tenant, id }: Subject): Promise<void> {
  if (tenant === undefined) return;
  await tx.query("SELECT pg_advisory_xact_lock_shared($1::bigint)", [
    String(lockNamed(subjectKeyOf({ id }))),
  ]);
}

export async function leaveLabels(
  tx: Queryable,
  subject: Subject,
  labels: readonly string[],
  until: number,
): Promise<void> {
  const keys = [subjectKeyOf(subject), ...(subject.tenant === undefined ? [] : [allTenantsKey(subject.id)])];
  // Two tenants can write the same rows at once. A fixed order keeps them from deadlocking.
  await tx.query(
    `INSERT INTO octroi.labels
     SELECT DISTINCT holder, label, $3::timestamptz FROM unnest($1::text[]) holder, unnest($2::text[]) label ORDER BY 1, 2
     ON CONFLICT (holder, label) DO UPDATE SET expires_at = greatest(labels.expires_at, excluded.expires_at)`,
    [keys, labels, new Date(until)],
  );
}
