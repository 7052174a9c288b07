// The part of a decision that has a memory. It runs under its subject's lock, in the transaction that records it.
import { findHistory } from "../audit/history.js";
import type { RecordedTransaction } from "../audit/recorder.js";
import type { DecisionBody } from "../audit/stored.js";
import { resultOf } from "../audit/view.js";
import { parsePointer, valueAt } from "../json/pointer.js";
import { sortedJson } from "../json/sorted.js";
import { type Approval, askApproval, countPending, findApproval, spendApproval } from "../state/approvals.js";
import { type Charge, type Quote, quoteCharge, spend } from "../state/budgets.js";
import { addClaim, type Earlier, findClaim, type Wanted } from "../state/claims.js";
import { holderOf, keyOf } from "../state/holder.js";
import { leaveLabels } from "../state/labels.js";
import { answerOf, type Decision, maskedFields, type Settlement } from "./answer.js";
import type { Hearing, Ruling } from "./hearing.js";
import type { Pipeline } from "./pipeline.js";
import { decisionRow } from "./record.js";
import { concealAction } from "./secrets.js";
import { effectOf } from "./verdict.js";

const MAX_PENDING_APPROVALS = 100;

/** `unrecorded` is a denial that changed nothing, and so can share a group commit. */
export type Settled = { decision: Decision } | { unrecorded: Settlement };

interface Sitting {
  pipeline: Pipeline;
  hearing: Hearing;
  ruling: Ruling;
  tx: RecordedTransaction;
  holder: string;
  wanted: Wanted;
}

export function needsState({ request, entry }: Hearing, { verdict, observing }: Ruling): boolean {
  if (!verdict.allow) return false;
  const dedupes = entry?.dedupeMs !== undefined && !observing;
  return Boolean(
    request.idempotencyKey ?? verdict.approval ?? verdict.budget ?? (dedupes || entry?.labels.length),
  );
}

export function settle(pipeline: Pipeline, hearing: Hearing, ruling: Ruling): Promise<Settled> {
  const holder = holderOf(ruling.call!.subject);
  const wanted = wantedBy(pipeline, hearing, ruling, holder);
  return pipeline.recorder.transact(holder, async (tx) => {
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
  });
}

function wantedBy(
  { key }: Pipeline,
  { origin, request, entry }: Hearing,
  ruling: Ruling,
  holder: string,
): Wanted {
  const { action, resource, environment } = ruling.call!;
  const { name, arguments: args = {} } = concealAction(key, ruling.action!, entry);
  const tool = [holder, environment?.server, action.method, name];
  const fingerprint = keyOf(...tool, sortedJson([args, { ...resource }]));
  return {
    fingerprint,
    idempotencyKey: request.idempotencyKey && keyOf(...tool, request.idempotencyKey),
    dedupeMs: ruling.observing ? undefined : entry?.dedupeMs,
    attempt:
      request.requestId && keyOf(fingerprint, origin.caller.id, request.requestId, request.idempotencyKey),
  };
}

/** Labels alone claim nothing: leaving them twice is the same as once. */
function claims({ wanted, ruling: { verdict } }: Sitting): boolean {
  return (wanted.idempotencyKey ?? wanted.dedupeMs ?? verdict.approval ?? verdict.budget) !== undefined;
}

function refusal(ruling: Ruling, code: string, message: string, more?: Partial<Settlement>): Settlement {
  return {
    ...ruling,
    ...more,
    policySaid: effectOf(ruling.verdict),
    verdict: { allow: false, reasons: [{ code, message }], grant: ruling.verdict.grant },
  };
}

async function answerRepeat({ pipeline, hearing, ruling, tx }: Sitting, earlier: Earlier): Promise<Settled> {
  const previous = { decisionId: earlier.decision };
  if (earlier.relation === "other_call") {
    return {
      unrecorded: refusal(ruling, "denied", "this idempotency key was already used with other arguments"),
    };
  }
  if (earlier.relation === "repeat" && !earlier.finished) {
    const message = "the same call was already allowed, and its outcome is not known yet";
    return { unrecorded: refusal(ruling, "in_progress", message, { previous }) };
  }
  const first = await findHistory(tx, earlier.decision);
  if (earlier.relation === "retry" && first) {
    const again = answerOf(pipeline, hearing, ruling, earlier.decision);
    return { decision: { ...again, revision: first.decision.revision!, expiresAt: first.body.expiresAt } };
  }
  // The first result may hold a field that this subject is no longer allowed to see.
  const maySee = maskedFields(hearing, ruling).every((field) => first?.body.maskedFields?.includes(field));
  const result = maySee && first?.outcome ? resultOf(first.outcome) : undefined;
  return {
    unrecorded: refusal(ruling, "duplicate", "the same call has already run", {
      previous: { ...previous, result },
    }),
  };
}

function chargeOf({ ruling: { verdict, action }, holder }: Sitting): Charge | undefined {
  const { budget, grant } = verdict;
  if (!budget) return undefined;
  if ("calls" in budget)
    return { budget: keyOf(holder, grant), amount: 1, max: budget.calls, windowMs: budget.per };
  const value = valueAt(action!.arguments, parsePointer(budget.sum));
  const amount = typeof value === "number" ? value : NaN;
  return { budget: keyOf(holder, grant, budget.sum), amount, max: budget.max, windowMs: budget.per };
}

function refuseAmount({ ruling }: Sitting): Settled {
  const { sum } = ruling.verdict.budget as { sum: string };
  return {
    unrecorded: refusal(
      ruling,
      "invalid_arguments",
      `${sum} counts against a budget, so it must be a number, 0 or more`,
    ),
  };
}

function refuseCharge({ ruling }: Sitting, { amount, max, endsAt }: Quote): Settled {
  const retryAt = amount > max ? undefined : endsAt.toISOString();
  const message = retryAt
    ? `the budget is spent: try again at ${retryAt}`
    : "this call alone is more than the whole budget";
  return { unrecorded: refusal(ruling, "budget_exhausted", message, { retryAt }) };
}

function askedBy({ ruling, holder, wanted }: Sitting): { holder: string; fingerprint: string } {
  return { holder, fingerprint: keyOf(wanted.fingerprint, ...ruling.verdict.approval!.roles.toSorted()) };
}

function approvalNote({
  id,
  status,
  expiresAt,
  decidedBy,
}: Pick<Approval, "id" | "status" | "expiresAt"> & Partial<Approval>): DecisionBody["approval"] {
  return { id, status, expiresAt: expiresAt.toISOString(), decidedBy: decidedBy ?? undefined };
}

function awaiting(ruling: Ruling, approval: Parameters<typeof approvalNote>[0]): Settlement {
  const more = { approval: approvalNote(approval) };
  if (approval.status === "refused") return refusal(ruling, "denied", "an approver refused this call", more);
  const message = `a person must approve this call (approval ${approval.id}); send it again once they have`;
  return refusal(ruling, "approval_required", message, more);
}

async function ask(sitting: Sitting): Promise<Settled> {
  const { pipeline, hearing, ruling, tx, holder } = sitting;
  if ((await countPending(tx, hearing.now, holder)) >= MAX_PENDING_APPROVALS) {
    return {
      unrecorded: refusal(
        ruling,
        "denied",
        `${MAX_PENDING_APPROVALS} of this subject's calls already wait for approval`,
      ),
    };
  }
  const { roles, expires } = ruling.verdict.approval!;
  const approval = {
    id: pipeline.recorder.nextId(),
    status: "pending",
    expiresAt: new Date(hearing.now + expires),
  } as const;
  const decision = record(sitting, awaiting(ruling, approval));
  const { subject, action, resource, environment } = ruling.evaluated!.input;
  const call = {
    subject,
    action: concealAction(pipeline.key, action, hearing.entry),
    resource,
    environment,
    grant: ruling.verdict.grant,
  };
  const asked = {
    ...askedBy(sitting),
    ...approval,
    roles,
    decisionId: decision.decisionId,
    call,
    facets: hearing.facets,
  };
  await askApproval(tx, asked, hearing.now);
  return { decision };
}

async function allow(
  sitting: Sitting,
  quote: Quote | undefined,
  approval: Approval | undefined,
): Promise<Settled> {
  const { pipeline, hearing, ruling, tx, holder, wanted } = sitting;
  const { now, entry, revision } = hearing;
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
  if (entry?.labels.length) await leaveLabels(tx, holder, entry.labels, now + revision!.labelWindowMs);
  return { decision };
}

function record({ pipeline, hearing, tx }: Sitting, settled: Settlement): Decision {
  const decision = answerOf(pipeline, hearing, settled, pipeline.recorder.nextId());
  tx.record(decisionRow(pipeline.key, hearing, settled, decision));
  return decision;
}
