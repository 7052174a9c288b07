// Listing, approving and refusing the calls that wait for a person.
import { z } from "zod";
import type { Caller } from "../access/rights.js";
import { actorName, adminEventRow } from "../audit/admin-events.js";
import { isId } from "../audit/id.js";
import type { Recorder } from "../audit/recorder.js";
import { columnText } from "../audit/row.js";
import { OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";
import {
  type Approval,
  APPROVAL_COLUMNS,
  approvalView,
  type ShownCall,
  type ApprovalView,
} from "../state/approvals.js";

export const approvalQuerySchema = z.strictObject({
  status: z.enum(["pending", "all"]).default("pending"),
  limit: z.coerce.number().int().min(1).max(500).default(100),
});

/** Pending ones, oldest first, or the latest of any status. An approver sees those that name one of its roles. */
export async function listApprovals(
  db: Queryable,
  caller: Caller,
  { status, limit }: z.infer<typeof approvalQuerySchema>,
  now: number,
): Promise<ApprovalView[]> {
  const approvals = await db.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} FROM octroi.approvals
     WHERE ($1::text IS NULL OR tenant = $1) AND ($2::text[] IS NULL OR roles && $2)
       AND ($3::timestamptz IS NULL OR (status = 'pending' AND expires_at > $3))
     ORDER BY id ${status === "all" ? "DESC" : "ASC"} LIMIT ${limit}`,
    [columnText(caller.tenant), caller.subject?.roles, status === "all" ? null : new Date(now)],
  );
  return approvals.map((approval) => approvalView(approval, now));
}

/** One request, for an approver who could answer it. */
export async function showApproval(
  db: Queryable,
  caller: Caller,
  id: string,
  now: number,
): Promise<ApprovalView> {
  const approval = await findApproval(db, id, caller.tenant);
  checkApprover(caller, approval);
  return approvalView(approval, now);
}

export interface Answer {
  id: string;
  status: "approved" | "refused";
  note?: string;
}

export function answerApproval(
  recorder: Recorder,
  by: Caller,
  { id, status, note }: Answer,
  now: number,
): Promise<ApprovalView> {
  return recorder.transact(`approval ${id}`, async (tx) => {
    const approval = await findApproval(tx, id, by.tenant, "FOR UPDATE");
    checkApprover(by, approval, status);
    checkWaiting(approval, now);
    const decidedBy = by.subject?.id ?? actorName(by);
    const decidedAt = new Date(now);
    const values = [id, status, decidedBy, decidedAt];
    await tx.query(
      "UPDATE octroi.approvals SET status = $2, decided_by = $3, decided_at = $4 WHERE id = $1",
      values,
    );
    const name = status === "approved" ? "approval.approve" : "approval.refuse";
    const details = { id: approval.id, decidedBy, note };
    const event = { name, by, tenant: approval.tenant ?? undefined, decision: approval.decisionId, details };
    tx.record(adminEventRow(recorder.nextId(), event));
    return approvalView({ ...approval, status, decidedBy, decidedAt }, now);
  });
}

async function findApproval(
  tx: Queryable,
  id: string,
  tenant: string | undefined,
  lock = "",
): Promise<Approval> {
  const [approval] = await tx.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} FROM octroi.approvals WHERE id = $1 AND ($2::text IS NULL OR tenant = $2) ${lock}`,
    [isId(id) ? id : null, columnText(tenant)],
  );
  if (approval) return approval;
  throw new OctroiError(
    "not_found",
    "unknown_approval",
    "no approval has that id: `octroi approval list` shows them",
  );
}

function checkApprover({ subject }: Caller, approval: Approval, status?: Answer["status"]): void {
  if (!subject) return;
  const { andRoles = [] } = status === "approved" ? (JSON.parse(approval.call) as ShownCall) : {};
  const lacking = [approval.roles, ...andRoles].find(
    (roles) => !roles.some((role) => subject.roles.includes(role)),
  );
  if (lacking)
    throw new OctroiError("forbidden", "wrong_role", `this call needs the role ${lacking.join(" or ")}`);
  if (status === "approved" && [approval.subject, approval.agent].includes(columnText(subject.id))) {
    throw new OctroiError("forbidden", "own_call", "nobody approves their own call");
  }
}

function checkWaiting({ status, expiresAt }: Approval, now: number): void {
  if (status !== "pending")
    throw new OctroiError("conflict", "not_pending", `this approval is already ${status}`);
  if (expiresAt.getTime() <= now)
    throw new OctroiError("conflict", "approval_expired", "this approval has expired");
}
