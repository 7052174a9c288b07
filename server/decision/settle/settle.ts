// The part of a decision that has a memory. It runs under its subject's lock, in the transaction that records it.
import type { RecordedTransaction } from "../../audit/writers/transactions.js";
import { type Approval, findApproval, spendApproval } from "../../state/approvals.js";
import { type Quote, quoteCharge, spend } from "../../state/budgets.js";
import { addClaim, findClaim } from "../../state/claims.js";
import { subjectKeyOf } from "../../state/keys.js";
import type { Hearing, Ruling } from "../hearing.js";
import type { Pipeline } from "../pipeline.js";
import { approvalNote, ask, askedBy, awaiting } from "./approval.js";
import { chargeOf, refuseAmount, refuseCharge } from "./budget.js";
import { answerRepeat, wantedBy } from "./repeat.js";
import { label, record, type Settled, type Sitting } from "./sitting.js";

export function needsState({ request, entry }: Hearing, { verdict, observing }: Ruling): boolean {
  if (!verdict.allow) return false;
  const dedupes = entry?.dedupeMs !== undefined && !observing;
  return Boolean(
    request.idempotencyKey ?? verdict.approval ?? verdict.budget ?? (dedupes || entry?.labels.length),
  );
}

export function settle(pipeline: Pipeline, hearing: Hearing, ruling: Ruling): Promise<Settled> {
  const holder = subjectKeyOf(ruling.call!.subject);
  const wanted = wantedBy(pipeline, hearing, ruling, holder);
  const sit = async (tx: RecordedTransaction): Promise<Settled> => {
    const sitting = { pipeline, hearing, ruling, tx, holder, wanted };

    const earlier = claims(sitting) ? await findClaim(tx, wanted, hearing.now) : undefined;
    if (earlier) return answerRepeat(sitting, earlier);

    const charge = chargeOf(sitting);
    if (charge && !(charge.amount >= 0)) return refuseAmount(sitting);
    const quote = charge && (await quoteCharge(tx, charge, hearing.now));
    if (quote?.fits === false) return refuseCharge(sitting, quote);

    const approval = ruling.verdict.approval && (await findApproval(tx, askedBy(sitting), hearing.now));
    if (ruling.verdict.approval && approval?.status !== "approved") {
      return approval ? { unrecorded: awaiting(ruling, approval) } : ask(sitting);
    }

    return allow(sitting, quote, approval);
  };
  return pipeline.recorder.transact(holder, sit, hearing.origin.caller.id);
}

/** Labels alone claim nothing: leaving them twice is the same as once. */
function claims({ wanted, ruling: { verdict } }: Sitting): boolean {
  return (wanted.idempotencyKey ?? wanted.dedupeMs ?? verdict.approval ?? verdict.budget) !== undefined;
}

async function allow(
  sitting: Sitting,
  quote: Quote | undefined,
  approval: Approval | undefined,
): Promise<Settled> {
  const { pipeline, hearing, ruling, tx, wanted } = sitting;
  const { now } = hearing;
  const claimed = claims(sitting) || undefined;
  const decision = record(sitting, {
    ...ruling,
    claimed,
    approval: approval && approvalNote(approval),
    policySaid: approval && "approval",
  });
  const usableUntil = now + pipeline.limits.allowMs;
  if (claimed)
    await addClaim(tx, { ...wanted, decision: decision.decisionId, spent: quote, usableUntil }, now);
  if (quote) await spend(tx, quote);
  if (approval) await spendApproval(tx, approval.id);
  await label(sitting);
  return { decision };
}
