import type { Queryable } from "../store/database.js";
import { listReplicas, type ReplicaStatus } from "./replica.js";
import type { Summary } from "./revision.js";
import { wantedRevisions } from "./revisions.js";

interface StoredBundle extends Pick<Summary, "revision" | "digest" | "keyId"> {
  pushedBy: string;
  pushedAt: Date;
  active: boolean;
  shadow: boolean;
  pruned: boolean;
}

interface ListedActivation {
  id: number;
  revision: string;
  act: "push" | "activate" | "rollback";
  by: string;
  at: Date;
  /** The revision that a rollback would activate. */
  behind: string | null;
}

export interface BundleList extends Record<"active" | "shadow", string | null> {
  bundles: StoredBundle[];
  activations: ListedActivation[];
  replicas: ReplicaStatus[];
}

export async function listBundles(db: Queryable): Promise<BundleList> {
  const wanted = await wantedRevisions(db);
  const bundles = await db.query<StoredBundle>(
    `SELECT revision, digest, key_id AS "keyId", pushed_by AS "pushedBy", pushed_at AS "pushedAt",
       revision IS NOT DISTINCT FROM $1 AS active, revision IS NOT DISTINCT FROM $2 AS shadow, archive IS NULL AS pruned
     FROM octroi.bundles ORDER BY pushed_at DESC`,
    [wanted.active, wanted.shadow],
  );
  const activations = await db.query<ListedActivation>(
    `SELECT a.id, a.revision, a.act, a.made_by AS by, a.made_at AS at, b.revision AS behind
     FROM octroi.activations a LEFT JOIN octroi.activations b ON b.id = a.behind ORDER BY a.id DESC LIMIT 100`,
  );
  return { ...wanted, bundles, activations, replicas: await listReplicas(db) };
}
