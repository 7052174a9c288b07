// The step that depends on earlier calls. Its transaction must hold the lock of the call's subject.
import { isDeepStrictEqual } from "node:util";
import { spendApproval } from "../../state/approvals.js";
import { quoteCharge, spend } from "../../state/budgets.js";
import { addClaim, findClaim } from "../../state/claims.js";
import { subjectKeyOf } from "../../state/keys.js";
import { lockLabels, readLabels } from "../../state/labels.js";
import type { Queryable } from "../../store/database.js";
import { usableUntil } from "../answer.js";
import { examineCall } from "../evaluate.js";
import { labelsLeftBy, labelSubject } from "../labels.js";
import type { Recording } from "../pipeline.js";
import type { CallVerdict, IdentifiedCall, Judgement } from "../steps.js";
import { findOrAskApproval } from "./approval.js";
import { chargeOf, neverFits, overBudget } from "./budget.js";
import { answerRepeat, claimOf } from "./repeat.js";
import type { LockedCall } from "./step.js";

export function needsState(asked: IdentifiedCall, policy: Judgement): boolean {
  return policy.effect !== "deny" && (needsClaim(asked, policy) || labelsLeftBy(policy).length > 0);
}

/** Labels alone claim nothing: leaving them twice is the same as once. */
function needsClaim({ request, entry }: IdentifiedCall, { approval, budget }: Judgement): boolean {
  return (request.idempotencyKey ?? entry?.dedupeMs ?? approval ?? budget) !== undefined;
}

export async function applyState(
  recording: Recording,
  tx: Queryable,
  asked: IdentifiedCall,
  judged: Judgement,
): Promise<CallVerdict> {
  const policy = await withCurrentLabels(tx, asked, judged);
  const { effect, reasons } = policy;
  if (effect === "deny") return { effect, reasons, policy };
  const subjectKey = subjectKeyOf(policy.call.subject);
  const claim = claimOf(recording.key, asked, policy, subjectKey);
  return { policy, ...(await meetTerms({ recording, tx, asked, policy, subjectKey, claim })) };
}

/** Another call may have left a label while this one waited for the lock. The policy is then asked again. */
async function withCurrentLabels(
  tx: Queryable,
  asked: IdentifiedCall,
  policy: Judgement,
): Promise<Judgement> {
  const { revision, call, facts } = policy;
  if (facts.labels ?? labelsLeftBy(policy).length > 0) await lockLabels(tx, call.subject);
  const labels = facts.labels && (await readLabels(tx, call.subject, facts.now));
  return isDeepStrictEqual(labels, facts.labels)
    ? policy
    : examineCall(asked, { revision, call, facts: { ...facts, labels } });
}

/** Allows a call that is no repeat, fits its budget and has its approval, and spends what it takes of each. */
async function meetTerms(locked: LockedCall): Promise<CallVerdict> {
  const { recording, tx, asked, policy, subjectKey, claim } = locked;
  const { now } = asked;
  const claimed = needsClaim(asked, policy) || undefined;
  const existing = claimed && (await findClaim(tx, claim, now));
  if (existing) return answerRepeat(locked, existing);

  const misfit = neverFits(policy);
  if (misfit) return misfit;
  const charge = chargeOf(policy, subjectKey);
  const quote = charge && (await quoteCharge(tx, charge, now));
  if (quote?.fits === false) return overBudget(quote);

  const asking = policy.approval && (await findOrAskApproval(locked, policy.approval));
  if (asking && asking.effect !== "allow") return asking;
  const approval = asking?.approval;

  const decisionId = recording.recorder.nextId();
  const isLasting = approval?.status === "lasting";
  // No allow outlives a lasting approval.
  const bounded = isLasting
    ? { ...policy, expires: Math.min(Date.parse(approval.expiresAt), policy.expires ?? Infinity) }
    : policy;
  const until = usableUntil(recording.limits, now, bounded);
  if (claimed) await addClaim(tx, { ...claim, decision: decisionId, spent: quote, usableUntil: until }, now);
  if (quote) await spend(tx, quote);
  if (approval && !isLasting) await spendApproval(tx, approval.id);
  await labelSubject(tx, policy);
  return {
    effect: policy.confirm ? "confirm" : "allow",
    reasons: policy.reasons,
    policy: bounded,
    decisionId,
    claimed,
    approval,
  };
}
