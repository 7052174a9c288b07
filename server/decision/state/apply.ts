// The step that depends on earlier calls. It runs under its subject's lock, in the transaction that records it.
import { isDeepStrictEqual } from "node:util";
import type { Recorder } from "../../audit/recorder.js";
import type { RecordedTransaction } from "../../audit/writers/transactions.js";
import type { Decision } from "../../call.js";
import { spendApproval } from "../../state/approvals.js";
import { type Quote, quoteCharge, spend } from "../../state/budgets.js";
import { addClaim, findClaim } from "../../state/claims.js";
import { subjectKeyOf } from "../../state/keys.js";
import { lockLabels, readLabels } from "../../state/labels.js";
import type { Queryable } from "../../store/database.js";
import type { CallContext } from "../context.js";
import { evaluateCall } from "../evaluate.js";
import { factsOf } from "../identify.js";
import { labelsLeftBy } from "../labels.js";
import type { Pipeline } from "../pipeline.js";
import type { PolicyResult } from "../result.js";
import { checkApproval } from "./approval.js";
import { chargeOf, denyCharge, neverFits } from "./budget.js";
import { answerRepeat, claimOf } from "./repeat.js";
import { deny, label, record, type TransactionContext } from "./transaction.js";

export type Transactions = Pick<Recorder, "transact" | "share">;

export function needsState(context: CallContext, result: PolicyResult): boolean {
  return result.allow && (needsClaim(context, result) || labelsLeftBy(context).length > 0);
}

/** Labels alone claim nothing: leaving them twice is the same as once. */
function needsClaim({ request, entry }: CallContext, { approval, budget, observing }: PolicyResult): boolean {
  const dedupeMs = observing ? undefined : entry?.dedupeMs;
  return (request.idempotencyKey ?? dedupeMs ?? approval ?? budget) !== undefined;
}

/** Resolves to a recorded decision, or to a denial that changed nothing and so can share a group commit. */
export function applyState(
  pipeline: Pipeline,
  context: CallContext,
  { transact, share }: Transactions = pipeline.recorder,
): Promise<Decision | PolicyResult> {
  const subjectKey = subjectKeyOf(context.call!.subject);
  async function work(tx: RecordedTransaction): Promise<Decision | PolicyResult> {
    const result = await withCurrentLabels(tx, context);
    if (!result.allow) return result;
    const claim = claimOf(pipeline, context, result, subjectKey);
    return checkState({ pipeline, context, result, tx, subjectKey, claim });
  }
  const { origin, request, policyResult } = context;
  // Others write labels and approvals too. Several calls' rows would be locked in no fixed order, and could deadlock.
  return policyResult!.approval || labelsLeftBy(context).length > 0
    ? transact(subjectKey, work, origin.caller.id)
    : share(subjectKey, work, origin.caller.id, request.requestId);
}

/** Another call may have left a label while this one waited for the lock. The policy is then asked again. */
async function withCurrentLabels(tx: Queryable, context: CallContext): Promise<PolicyResult> {
  const { call, revision, labels, now } = context;
  if (labels ?? labelsLeftBy(context).length > 0) await lockLabels(tx, call!.subject);
  context.labels &&= await readLabels(tx, call!.subject, now);
  if (!isDeepStrictEqual(context.labels, labels))
    context.policyResult = await evaluateCall(revision!, call!, factsOf(context));
  return context.policyResult!;
}

async function checkState(state: TransactionContext): Promise<Decision | PolicyResult> {
  const { context, result, tx } = state;
  const existing = needsClaim(context, result) && (await findClaim(tx, state.claim, context.now));
  if (existing) return answerRepeat(state, existing);

  const misfit = neverFits(result);
  if (misfit) return deny(state, misfit.code, misfit.message);
  const charge = chargeOf(state);
  const quote = charge && (await quoteCharge(tx, charge, context.now));
  if (quote?.fits === false) return denyCharge(state, quote);

  const unapproved = result.approval && (await checkApproval(state));
  return unapproved ?? allow(state, quote);
}

async function allow(state: TransactionContext, quote?: Quote): Promise<Decision> {
  const { pipeline, context, result, tx, claim } = state;
  const { now } = context;
  context.claimed = needsClaim(context, result) || undefined;
  const decision = record(state, result);
  const usableUntil = now + pipeline.limits.allowMs;
  if (context.claimed)
    await addClaim(tx, { ...claim, decision: decision.decisionId, spent: quote, usableUntil }, now);
  if (quote) await spend(tx, quote);
  if (context.approval) await spendApproval(tx, context.approval.id);
  await label(state);
  return decision;
}
