import type { Queryable, Store } from "../../store/database.js";
import { dayName } from "../days.js";

interface Partition {
  name: string;
  /** Null once it is detached. */
  detaching: boolean | null;
}

type Table = "records" | "payloads";

/** A table's days before `day`, with any that an interrupted prune left detached. */
export function partitionsBefore(db: Queryable, table: Table, day: number): Promise<Partition[]> {
  return db.query(
    `SELECT relname AS name, inhdetachpending AS detaching FROM pg_class LEFT JOIN pg_inherits ON inhrelid = oid
     WHERE relnamespace = 'octroi'::regnamespace AND relkind = 'r' AND relname ~ $1 AND relname::text < $2
     ORDER BY inhdetachpending DESC, relname`,
    [`^${table}_\\d{8}$`, `${table}_${dayName(day).replaceAll("-", "")}`],
  );
}

/** Resolves to the names of the days that it dropped. */
export async function dropDays(
  store: Store,
  table: Table,
  day: number,
  onDetached?: (day: number) => Promise<void>,
): Promise<string[]> {
  const partitions = await partitionsBefore(store.owner, table, day);
  for (const { name, detaching } of partitions) {
    // Dropping an attached partition would lock its parent, and every decision would queue behind a long reader.
    const how = detaching ? "FINALIZE" : "CONCURRENTLY";
    if (detaching !== null)
      await store.outsideTransaction(`ALTER TABLE octroi.${table} DETACH PARTITION octroi.${name} ${how}`);
    await onDetached?.(Date.parse(dateOf(name)));
    await store.owner.query(`DROP TABLE IF EXISTS octroi.${name}`);
  }
  return partitions.map(({ name }) => dateOf(name));
}

function dateOf(partition: string): string {
  return partition.replace(/^.*(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
}
