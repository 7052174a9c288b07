import type { Queryable } from "../store/database.js";

const BATCH_BYTES = 4 << 20;

/**
 * Gives as many of the first rows their payloads as fit in a few megabytes, and resolves to that count.
 * It is never less than two, so a decision and its outcome always fit.
 */
export async function loadPayloads(
  db: Queryable,
  rows: readonly { id: string; payload: string | null }[],
): Promise<number> {
  if (rows.length === 0) return 0;
  // A large value is not read to be measured.
  const loaded = await db.query<{ content: string | null }>(
    `SELECT content FROM (
       SELECT place, content, sum(octet_length(content)) OVER (ORDER BY place) AS bytes
       FROM unnest($1::uuid[]) WITH ORDINALITY wanted (id, place)
       LEFT JOIN LATERAL (SELECT content FROM octroi.payloads WHERE id = wanted.id LIMIT 1) payload ON true
     ) measured WHERE place <= 2 OR coalesce(bytes, 0) <= ${BATCH_BYTES} ORDER BY place`,
    [rows.map(({ id }) => id)],
  );
  loaded.forEach(({ content }, index) => (rows[index]!.payload = content));
  return loaded.length;
}
