import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { VerifiedBundle } from "../bundle/bundle.js";
import { verifyBundle } from "../bundle/verify.js";
import { messageOf, OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";
import type { Follower } from "./replica.js";
import { type LoadOptions, loadRevision, type Reviewer, type Revision } from "./revision.js";

/** The revisions that this replica runs. Call `hold` on one before using it across an `await`. */
export interface Revisions extends Follower {
  /** Absent when none was pushed, or when this replica does not trust the active one. */
  active?: Revision;
  shadow?: Revision;
  /** Loads an archive. With `db`, it gets the checks of a push, unless it is stored there. The caller must release the result. */
  load(archive: Uint8Array, db?: Queryable): Promise<Revision>;
  /** Loads a stored revision. The caller must release the result. */
  open(db: Queryable, name: string): Promise<Revision>;
  /** What a stored revision holds, if a trusted key signed it. */
  read(db: Queryable, name: string): Promise<VerifiedBundle>;
  /** Runs `work`, which activates or shadows `revision`, and reuses the loaded revision for that. */
  offering<T>(revision: Revision, work: () => Promise<T>): Promise<T>;
  close(): void;
}

type Slot = "active" | "shadow";

const SHADOW_WAIT_MS = 250;
const SHADOW_RETRY_MS = 5000;

export async function wantedRevisions(db: Queryable): Promise<Record<Slot, string | null>> {
  const [wanted] = await db.query<Record<Slot, string | null>>(
    "SELECT (SELECT revision FROM octroi.activations ORDER BY id DESC LIMIT 1) AS active, shadow FROM octroi.control",
  );
  return wanted!;
}

export function followRevisions(options: LoadOptions, log: Logger, review: Reviewer): Revisions {
  const offered = new Set<Revision>();
  let shadowFilled = Promise.resolve();
  let shadowRetry: NodeJS.Timeout | undefined;

  async function open(db: Queryable, name: string): Promise<Revision> {
    const digest = await readStored(db, name, "digest");
    const loaded = [revisions.active, revisions.shadow, ...offered].find((each) => each?.digest === digest);
    const revision =
      loaded?.hold() ??
      (await loadRevision(await readStored(db, name, "archive"), options, { isStored: () => true }));
    if (revision.name === name && revision.digest === digest) return revision;
    revision.release();
    throw new OctroiError("bundle_replaced", `the stored bundle ${name} is not the one that was pushed`);
  }

  /** A refused bundle leaves the slot empty, because the previous one is no longer the policy. */
  async function fill(db: Queryable, slot: Slot, name: string | null): Promise<void> {
    let next: Revision | undefined;
    try {
      if (name !== null) next = await open(db, name);
    } catch (error) {
      if (!(error instanceof OctroiError) || error.kind === "unavailable") throw error;
      log.error({ revision: name, error: error.message }, `refused the ${slot} bundle`);
    }
    const previous = revisions[slot];
    revisions[slot] = next;
    previous?.release();
    if (next && next !== previous) log.info({ revision: name }, `loaded the ${slot} bundle`);
  }

  /** Never rejects. Loads run one at a time, so the last one installs the current shadow. */
  function fillShadow(db: Queryable): Promise<void> {
    return (shadowFilled = shadowFilled
      .then(async () => fill(db, "shadow", (await wantedRevisions(db)).shadow))
      .catch((error: unknown) => {
        log.warn({ error: messageOf(error) }, "could not load the shadow bundle");
        clearTimeout(shadowRetry);
        shadowRetry = setTimeout(() => void fillShadow(db), SHADOW_RETRY_MS).unref();
      }));
  }

  const revisions: Revisions = {
    load: (archive, db) =>
      loadRevision(archive, options, db && { review, isStored: (digest) => isStored(db, digest) }),
    open,
    read: async (db, name) =>
      verifyBundle(await readStored(db, name, "archive"), options.trusted, {
        maxBytes: options.maxBundleBytes,
      }),
    async refresh(db) {
      await fill(db, "active", (await wantedRevisions(db)).active);
      // A shadow changes no answer, so one that is slow or fails to load must not make the replica stale.
      await Promise.race([fillShadow(db), sleep(SHADOW_WAIT_MS)]);
    },
    offering(revision, work) {
      offered.add(revision);
      return work().finally(() => offered.delete(revision));
    },
    close() {
      revisions.active?.release();
      revisions.shadow?.release();
    },
  };
  return revisions;
}

async function isStored(db: Queryable, digest: string): Promise<boolean> {
  return (await db.query("SELECT FROM octroi.bundles WHERE digest = $1", [digest])).length > 0;
}

interface StoredBundle {
  digest: string;
  archive: Uint8Array;
}

export async function readStored<Column extends keyof StoredBundle>(
  db: Queryable,
  name: string,
  column: Column,
): Promise<StoredBundle[Column]> {
  const [bundle] = await db.query<StoredBundle>(
    `SELECT ${column} FROM octroi.bundles WHERE revision = $1 AND archive IS NOT NULL`,
    [name],
  );
  if (bundle) return bundle[column];
  const message = `no stored bundle has the revision ${JSON.stringify(name)}: \`octroi bundle list\` shows them`;
  throw new OctroiError("unknown_revision", message);
}
