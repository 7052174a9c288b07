import type { Queryable } from "../store/database.js";
import { dayOfId, WINDOW_DAYS, windowsOfDays } from "./windows.js";

/** As stored. A compact payload is up to twice as long once it is read. */
const BATCH_BYTES = 2 << 20;

/**
 * Loads payloads into the first rows, up to a few megabytes, and returns how many rows it loaded. It always loads
 * two, so a decision and its outcome fit.
 */
export async function loadPayloads(
  db: Queryable,
  rows: readonly { id: string; payload: string | null }[],
): Promise<number> {
  if (rows.length === 0) return 0;
  const days = new Set<number>();
  const beyond = rows.findIndex(({ id }) => days.add(dayOfId(id)).size > WINDOW_DAYS);
  const ids = rows.slice(0, beyond < 0 ? undefined : beyond).map(({ id }) => id);
  const [window] = windowsOfDays(days);
  // `octet_length` reads a large value's size without fetching it.
  const loaded = await db.query<{ content: string | null }>(
    `SELECT content FROM (
       SELECT place, content, sum(octet_length(content)) OVER (ORDER BY place) AS bytes
       FROM unnest($1::uuid[]) WITH ORDINALITY wanted (id, place)
       LEFT JOIN LATERAL (SELECT content FROM octroi.payloads WHERE id = wanted.id AND ${window} LIMIT 1) payload ON true
     ) measured WHERE place <= 2 OR coalesce(bytes, 0) <= ${BATCH_BYTES} ORDER BY place`,
    [ids],
  );
  loaded.forEach(({ content }, index) => (rows[index]!.payload = content));
  return loaded.length;
}

/** Reads a payload's size without fetching it. */
export async function payloadBytes(db: Queryable, id: string): Promise<number> {
  const sql = "SELECT octet_length(content) AS bytes FROM octroi.payloads WHERE id = $1";
  return (await db.query<{ bytes: number }>(sql, [id]))[0]?.bytes ?? 0;
}
