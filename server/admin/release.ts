import type { Caller } from "../access/rights.js";
import { adminEventRow } from "../audit/admin-events.js";
import { findHistory } from "../audit/history.js";
import { isId } from "../audit/id.js";
import type { Recorder } from "../audit/recorder.js";
import { isBound } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { releaseClaim } from "../state/claims.js";
import { isWithin, unknownDecision, withDecision } from "../decision/allowed.js";

/** Lets a call whose outcome is unknown be tried again. */
export function release(recorder: Recorder, by: Caller, id: string): Promise<void> {
  return withDecision(recorder, by, id, async (tx) => {
    const history = await findHistory(tx, id);
    // A key can outlast its decision's row. Its tenant is then unknown, so only an unbound token may free it.
    if (history ? !isWithin(by, history) : isBound(by) || !isId(id)) throw unknownDecision();
    if (history?.outcome) {
      throw new OctroiError("already_completed", `that call's outcome is known: ${history.outcome.reason}`);
    }
    if (!(await releaseClaim(tx, id))) {
      throw history
        ? new OctroiError("nothing_held", "that call holds no idempotency key")
        : unknownDecision();
    }
    const tenant = history?.decision.tenant ?? undefined;
    tx.record(
      adminEventRow(recorder.nextId(), { name: "decision.release", by, tenant, decision: id.toLowerCase() }),
    );
  });
}
