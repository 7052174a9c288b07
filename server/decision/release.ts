import type { Caller } from "../access/rights.js";
import { actRow } from "../audit/acts.js";
import type { Recorder } from "../audit/recorder.js";
import { OctroiError } from "../errors.js";
import { releaseClaim } from "../state/claims.js";
import { findAllowed, withDecision } from "./allowed.js";

/** Lets a call whose outcome is unknown be tried again. */
export function release(recorder: Recorder, by: Caller, id: string): Promise<void> {
  return withDecision(recorder, by, id, async (tx) => {
    const { decision, outcome } = await findAllowed(tx, by, id);
    if (outcome)
      throw new OctroiError(
        "conflict",
        "already_completed",
        `that call's outcome is known: ${outcome.reason}`,
      );
    if (!(await releaseClaim(tx, id)))
      throw new OctroiError("conflict", "nothing_held", "that call holds no idempotency key");
    const act = { name: "decision.release", by, tenant: decision.tenant ?? undefined, decision: decision.id };
    tx.record(actRow(recorder.nextId(), act));
  });
}
