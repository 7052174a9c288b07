import type { DecisionBody } from "../../audit/stored.js";
import { type Approval, askApproval, type ApprovalKey, countPending } from "../../state/approvals.js";
import { keyOf } from "../../state/keys.js";
import type { Settlement } from "../answer.js";
import type { Ruling } from "../hearing.js";
import { concealAction } from "../secrets.js";
import { record, refusal, type Settled, type Sitting } from "./sitting.js";

const MAX_PENDING_APPROVALS = 100;

type Standing = Pick<Approval, "id" | "status" | "expiresAt"> & Partial<Pick<Approval, "decidedBy">>;

export function askedBy({ ruling, holder, wanted }: Sitting): ApprovalKey {
  return {
    subjectKey: holder,
    fingerprint: keyOf(wanted.fingerprint, ...ruling.verdict.approval!.roles.toSorted()),
  };
}

export function approvalNote({ id, status, expiresAt, decidedBy }: Standing): DecisionBody["approval"] {
  return { id, status, expiresAt: expiresAt.toISOString(), decidedBy: decidedBy ?? undefined };
}

export function awaiting(ruling: Ruling, approval: Standing): Settlement {
  const more = { approval: approvalNote(approval) };
  if (approval.status === "refused") return refusal(ruling, "denied", "an approver refused this call", more);
  const message = `a person must approve this call (approval ${approval.id}); send it again once they have`;
  return refusal(ruling, "approval_required", message, more);
}

export async function ask(sitting: Sitting): Promise<Settled> {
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
