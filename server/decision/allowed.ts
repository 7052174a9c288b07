// An allowed call, looked up again by whoever runs it.
import type { Caller } from "../access/rights.js";
import { type Decided, findHistory, type History } from "../audit/history.js";
import type { Recorder } from "../audit/recorder.js";
import { columnText } from "../audit/row.js";
import { type CallerStamp, effectOfRow, isInScope } from "../audit/stored.js";
import { decisionLock } from "../audit/writers/groups.js";
import type { RecordedTransaction } from "../audit/writers/transactions.js";
import { OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";

export function unknownDecision(): OctroiError {
  return new OctroiError("unknown_decision", "no decision has that id");
}

/** Whether a token's bindings let it know of this decision. */
export function isWithin(caller: Caller, { decision }: Decided): boolean {
  return (
    isInScope(caller, decision) && (!caller.subject || columnText(caller.subject.id) === decision.subject)
  );
}

export async function findAllowed(db: Queryable, caller: Caller, id: string): Promise<History> {
  return checkAllowed(caller, await findHistory(db, id));
}

export function checkAllowed<Found extends Decided>(caller: Caller, found: Found | undefined): Found {
  if (!found || !isWithin(caller, found)) throw unknownDecision();
  if (effectOfRow(found.decision) === "deny")
    throw new OctroiError("not_allowed", "that decision was a deny");
  return found;
}

/** Whoever redeemed the ticket, or else whoever got the decision. */
export function executorOf({ body, redemption }: History): string {
  return redemption ? (JSON.parse(redemption.body) as { caller: CallerStamp }).caller.id : body.caller.id;
}

export function notYours(): OctroiError {
  const message = "that call is another caller's: the one that got the decision, or redeemed its ticket";
  return new OctroiError("not_yours", message);
}

export function withDecision<T>(
  recorder: Recorder,
  caller: Caller,
  id: string,
  work: (tx: RecordedTransaction) => Promise<T>,
): Promise<T> {
  return recorder.transact(decisionLock(id), work, caller.id);
}
