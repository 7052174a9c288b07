// Pushing, shadowing, activating and rolling back bundles.
import { type AdminEvent, type Actor, actorName, adminEventRow } from "../audit/admin-events.js";
import { columnText } from "../audit/row.js";
import { OctroiError } from "../errors.js";
import { outdateApprovals } from "../state/lasting.js";
import type { Queryable } from "../store/database.js";
import { addActivation, checkExpected, currentActivation, rollbackStep, type Stamp } from "./activations.js";
import { change, type Control } from "./change.js";
import { type Revision, type Summary, summaryOf } from "./revision.js";
import { type Revisions, wantedRevisions } from "./revisions.js";

export interface Rollout extends Control {
  revisions: Revisions;
}

export interface Rolled extends Summary {
  /** False when it was active, or the shadow, already. */
  changed: boolean;
  /** Present when only the signing key changed. */
  newSignature?: true;
}

const NEW_SIGNATURE = "bundle.signature";

type Mode = "active" | "shadow";

/** Verifies, loads, stores and activates, or changes nothing. */
export async function installBundle(
  rollout: Rollout,
  by: Actor,
  archive: Uint8Array,
  mode: Mode,
): Promise<Rolled> {
  // `serve --bundle` and a change of signing key both send a stored bundle again, whatever its pack's version.
  const revision = await rollout.revisions.load(archive, rollout.store.state);
  return roll(rollout, by, revision, async (tx, stamp) => {
    const formerKeyId = await storeBundle(tx, revision, archive, stamp);
    const changed = await (mode === "shadow"
      ? setShadow(tx, revision.name)
      : activatePushed(tx, revision.name, stamp));
    const details = { mode, digest: revision.digest, keyId: revision.keyId, formerKeyId };
    if (changed) return { name: "bundle.push", details };
    return formerKeyId === undefined ? undefined : { name: NEW_SIGNATURE, details };
  });
}

/** Installs a caller's bundle, and records a refusal too. */
export async function pushBundle(
  rollout: Rollout,
  by: Actor,
  archive: Uint8Array,
  mode: Mode,
): Promise<Rolled> {
  try {
    return await installBundle(rollout, by, archive, mode);
  } catch (error) {
    if (error instanceof OctroiError && error.kind !== "unavailable") {
      const event = {
        name: "bundle.refuse",
        by,
        details: { mode, code: error.code, message: error.message },
      };
      await rollout.recorder.append(adminEventRow(rollout.recorder.nextId(), event));
    }
    throw error;
  }
}

export async function activateRevision(
  rollout: Rollout,
  by: Actor,
  name: string,
  expected?: number,
): Promise<Rolled> {
  const revision = await rollout.revisions.open(rollout.store.state, columnText(name));
  return roll(rollout, by, revision, async (tx, stamp) => {
    const current = await currentActivation(tx);
    checkExpected(current, expected);
    if (current?.revision === name) return undefined;
    await addActivation(tx, name, current?.id, "activate", stamp);
    return { name: "bundle.activate", details: { from: current?.revision } };
  });
}

export async function rollBack(rollout: Rollout, by: Actor, expected?: number): Promise<Rolled> {
  // Loading can be slow, so it is done outside the lock, and again if another change came first.
  const { current, target } = await rollbackStep(rollout.store.state, expected);
  const revision = await rollout.revisions.open(rollout.store.state, target.revision);
  const rolled = await roll(rollout, by, revision, async (tx, stamp) => {
    if ((await currentActivation(tx))?.id !== current.id) return undefined;
    await addActivation(tx, target.revision, target.behind, "rollback", stamp);
    return { name: "bundle.rollback", details: { from: current.revision } };
  });
  return rolled.changed ? rolled : rollBack(rollout, by, expected);
}

export async function stopShadow(rollout: Rollout, by: Actor, expected?: string): Promise<void> {
  await change(rollout, async (tx) => {
    const { shadow } = await wantedRevisions(tx);
    if (shadow === null) throw new OctroiError("no_shadow", "no shadow bundle is running");
    if (expected !== undefined && shadow !== expected)
      throw new OctroiError("changed_since", `the shadow is now ${shadow}, so nothing was stopped`);
    await setShadow(tx, null);
    return { name: "bundle.unshadow", by, revision: shadow };
  });
}

/** Makes a change that concerns `revision`, then releases it. */
async function roll(
  rollout: Rollout,
  by: Actor,
  revision: Revision,
  work: (tx: Queryable, stamp: Stamp) => Promise<Pick<AdminEvent, "name" | "details"> | undefined>,
): Promise<Rolled> {
  const changing = (): Promise<AdminEvent | undefined> =>
    change(rollout, async (tx) => {
      const now = new Date(rollout.clock());
      const done = await work(tx, [actorName(by), now]);
      if (!done) return undefined;
      const isActive = (await currentActivation(tx))?.revision === revision.name;
      const ended = isActive
        ? await outdateApprovals(tx, revision.manifest?.openings.values() ?? [], now)
        : [];
      const details = ended.length > 0 ? { ...done.details, outdatedApprovals: ended } : done.details;
      return { ...done, details, by, revision: revision.name };
    });
  const event = await rollout.revisions.offering(revision, changing).finally(() => revision.release());
  const newSignature = event?.name === NEW_SIGNATURE || undefined;
  return { ...summaryOf(revision), changed: event !== undefined && !newSignature, newSignature };
}

/**
 * Stores the archive. The same content with a new signature replaces the old archive, which is how a signing key is
 * retired; the result is then the old key's id.
 */
async function storeBundle(
  tx: Queryable,
  revision: Revision,
  archive: Uint8Array,
  stamp: Stamp,
): Promise<string | undefined> {
  const [stored] = await tx.query<{ former: string | null }>(
    `WITH before AS (SELECT key_id FROM octroi.bundles WHERE revision = $1 AND key_id <> $4)
     INSERT INTO octroi.bundles VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (revision) DO UPDATE SET archive = $3, key_id = $4 WHERE bundles.digest = $2
     RETURNING (SELECT key_id FROM before) AS former`,
    [revision.name, revision.digest, archive, revision.keyId, ...stamp],
  );
  if (stored) return stored.former ?? undefined;
  const message = `the revision ${revision.name} already names other content: build this bundle with a new --revision`;
  throw new OctroiError("revision_taken", message);
}

async function activatePushed(tx: Queryable, name: string, stamp: Stamp): Promise<boolean> {
  const current = await currentActivation(tx);
  if (current?.revision === name) return false;
  if ((await tx.query("SELECT id FROM octroi.activations WHERE revision = $1 LIMIT 1", [name])).length > 0) {
    const message = `${name} was active before: to go back to it, run \`octroi bundle activate ${name}\``;
    throw new OctroiError("earlier_revision", message);
  }
  await addActivation(tx, name, current?.id, "push", stamp);
  return true;
}

async function setShadow(tx: Queryable, name: string | null): Promise<boolean> {
  const { active, shadow } = await wantedRevisions(tx);
  if (name === shadow || (name !== null && name === active)) return false;
  await tx.query("UPDATE octroi.control SET shadow = $1", [name]);
  return true;
}
