// An allowed call, looked up again by whoever runs it.
import type { Caller } from "../access/rights.js";
import { findHistory, type History } from "../audit/history.js";
import type { RecordedTransaction, Recorder } from "../audit/recorder.js";
import { columnText } from "../audit/row.js";
import { type CallerStamp, COLUMNS_WITHOUT_PAYLOAD, isInScope } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";

export function unknownDecision(): OctroiError {
  return new OctroiError("not_found", "unknown_decision", "no decision has that id");
}

/** Whether a token's bindings let it know of this decision. */
export function isWithin(caller: Caller, { decision }: History): boolean {
  return (
    isInScope(caller, decision) && (!caller.subject || columnText(caller.subject.id) === decision.subject)
  );
}

export async function findAllowed(db: Queryable, caller: Caller, id: string): Promise<History> {
  const history = await findHistory(db, id, COLUMNS_WITHOUT_PAYLOAD);
  if (!history || !isWithin(caller, history)) throw unknownDecision();
  if (!history.decision.allow) throw new OctroiError("conflict", "not_allowed", "that decision was a deny");
  return history;
}

/** Whoever redeemed the ticket, or else whoever got the decision. */
export function executorOf({ body, redemption }: History): string {
  return redemption ? (JSON.parse(redemption.body) as { caller: CallerStamp }).caller.id : body.caller.id;
}

export function notYours(): OctroiError {
  return new OctroiError(
    "forbidden",
    "not_yours",
    "that call is another token's: the one that got the decision, or redeemed its ticket",
  );
}

/** Redeeming, completing and releasing one call take turns, on every replica. */
export function withDecision<T>(
  recorder: Recorder,
  caller: Caller,
  id: string,
  work: (tx: RecordedTransaction) => Promise<T>,
): Promise<T> {
  return recorder.transact(`decision ${id.toLowerCase()}`, work, caller.id);
}
