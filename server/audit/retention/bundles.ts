import { DAY_MS } from "../../../clients/common/duration.js";
import { type Actor, adminEventRow } from "../admin-events.js";
import { firstIdAt } from "../id.js";
import { ALL_TIME, readWindows, windowsOf } from "../windows.js";
import type { Keeper } from "./removal.js";

/** The bundles that are neither active, nor the shadow, nor within reach of rollbacks, nor named by an admin event since $1. */
const IDLE = `
  WITH RECURSIVE reachable AS (
    (SELECT revision, behind FROM octroi.activations ORDER BY id DESC LIMIT 1)
    UNION SELECT a.revision, a.behind FROM octroi.activations a JOIN reachable ON a.id = reachable.behind
  )
  SELECT revision FROM octroi.bundles WHERE archive IS NOT NULL
  EXCEPT SELECT revision FROM reachable
  EXCEPT SELECT shadow FROM octroi.control
  EXCEPT SELECT revision COLLATE "default" FROM octroi.records WHERE type = 'admin' AND id >= $1`;

/** Removes the archives of the idle bundles that no row names, and resolves to their revisions. */
export async function pruneBundles({ store, recorder, clock }: Keeper, by: Actor): Promise<string[]> {
  const lately = firstIdAt(clock() - DAY_MS);
  const unreferenced: string[] = [];
  // `revision` has no index, so run these slow scans before taking the lock.
  const windows = await windowsOf(store.owner, ALL_TIME, "desc");
  for (const { revision } of await store.owner.query<{ revision: string }>(IDLE, [lately])) {
    const references = await readWindows(
      windows,
      (window) =>
        store.owner.query(`SELECT id FROM octroi.records WHERE revision = $1 AND ${window} LIMIT 1`, [
          revision,
        ]),
      1,
    );
    if (references.length === 0) unreferenced.push(revision);
  }
  if (unreferenced.length === 0) return [];

  return recorder.transact("control", async (tx) => {
    const pruned = await tx.query<{ revision: string }>(
      `UPDATE octroi.bundles SET archive = NULL WHERE revision = ANY ($2::text[]) AND revision IN (${IDLE})
       RETURNING revision`,
      [lately, unreferenced],
    );
    const revisions = pruned.map(({ revision }) => revision).sort();
    if (revisions.length > 0)
      tx.record(adminEventRow(recorder.nextId(), { name: "bundle.prune", by, details: { revisions } }));
    return revisions;
  });
}
