import type { Queryable } from "../store/database.js";

export async function readLabels(db: Queryable, subjectKey: string, now: number): Promise<string[]> {
  const rows = await db.query<{ label: string }>(
    "SELECT label FROM octroi.labels WHERE holder = $1 AND expires_at > $2",
    [subjectKey, new Date(now)],
  );
  return rows.map((row) => row.label).sort();
}

export async function leaveLabels(
  tx: Queryable,
  subjectKey: string,
  labels: readonly string[],
  until: number,
): Promise<void> {
  await tx.query(
    `INSERT INTO octroi.labels SELECT DISTINCT $1::text, unnest($2::text[]), $3::timestamptz
     ON CONFLICT (holder, label) DO UPDATE SET expires_at = greatest(labels.expires_at, excluded.expires_at)`,
    [subjectKey, labels, new Date(until)],
  );
}
