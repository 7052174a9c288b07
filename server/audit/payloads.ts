import type { Queryable } from "../store/database.js";

const BATCH_BYTES = 4 << 20;

/**
 * Loads payloads into the first rows, up to a few megabytes, and returns how many rows it loaded. It always loads
 * two, so a decision and its outcome fit.
 */
export async function loadPayloads(
  db: Queryable,
  rows: readonly { id: string; payload: string | null }[],
): Promise<number> {
  if (rows.length === 0) return 0;
  // `octet_length` reads a large value's size without fetching it.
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
