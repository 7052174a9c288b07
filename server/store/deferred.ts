import type { Store } from "./database.js";

/** Decisions queue behind a statement that waits for a table's lock, so it soon gives up. */
const LOCK_WAIT_MS = 200;

/** Makes the changes that a migration left for later. Each holds up decisions for at most `limitMs`, or else fails. */
export async function applyDeferredChanges(store: Store, limitMs: number): Promise<void> {
  const changes = await store.reports.query<{ change: string }>(
    "SELECT change FROM octroi.deferred_changes(keep_indexes => false) change",
  );
  for (const { change } of changes) {
    await store.owner.transaction(async (tx) => {
      await tx.script(
        `SET LOCAL lock_timeout = ${LOCK_WAIT_MS}; SET LOCAL statement_timeout = ${Math.ceil(limitMs)}`,
      );
      await tx.script(change);
    });
  }
}
