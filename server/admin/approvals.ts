// Listing, approving and refusing the calls that wait for a person.
import { z } from "zod";
import type { Caller } from "../access/rights.js";
import { actorName, adminEventRow } from "../audit/admin-events.js";
import { historiesOf } from "../audit/history.js";
import { isId } from "../audit/id.js";
import type { Recorder } from "../audit/recorder.js";
import { columnText } from "../audit/row.js";
import { pagingShape } from "../audit/search/filters.js";
import { answerView } from "../audit/view.js";
import { listBlocks, stops } from "../control/blocks.js";
import { OctroiError } from "../errors.js";
import type { Queryable } from "../store/database.js";
import {
  type Approval,
  APPROVAL_COLUMNS,
  approvalView,
  isOpen,
  lockSameCall,
  type ShownCall,
  type ApprovalView,
} from "../state/approvals.js";

export const approvalQuerySchema = z.strictObject({
  status: z.enum(["pending", "all"]).default("pending"),
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: pagingShape.cursor,
  /** Part of the name of a subject, an agent, a server or a tool. */
  find: z.string().trim().optional(),
});

export interface ApprovalPage {
  approvals: ApprovalView[];
  /** How many match, on all pages. */
  total: number;
  next?: string;
}

const MATCHING = `FROM octroi.approvals
  WHERE ($1::text IS NULL OR tenant = $1) AND ($2::text[] IS NULL OR roles && $2)
    AND ($3::timestamptz IS NULL OR (status = 'pending' AND expires_at > $3))
    AND ($4::text IS NULL OR strpos(lower(concat_ws(' ', subject, agent, server, tool)), lower($4)) > 0)`;

/** Pending ones, oldest first, or the latest of any status. An approver sees those that name one of its roles. */
export async function listApprovals(
  db: Queryable,
  caller: Caller,
  { status, limit, cursor, find }: z.infer<typeof approvalQuerySchema>,
  now: number,
): Promise<ApprovalPage> {
  const [order, after] = status === "all" ? ["DESC", "<"] : ["ASC", ">"];
  const waitingAt = status === "all" ? null : new Date(now);
  const values = [columnText(caller.tenant), caller.subject?.roles, waitingAt, columnText(find)];
  const [counted] = await db.query<{ count: number }>(`SELECT count(*) ${MATCHING}`, values);
  const rows = await db.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} ${MATCHING} AND ($5::uuid IS NULL OR id ${after} $5) ORDER BY id ${order} LIMIT ${limit + 1}`,
    [...values, cursor],
  );
  const approvals = await withAnswers(db, rows.slice(0, limit), now);
  return { approvals, total: counted!.count, next: rows.length > limit ? approvals.at(-1)!.id : undefined };
}

async function withAnswers(db: Queryable, approvals: Approval[], now: number): Promise<ApprovalView[]> {
  const answered = approvals.flatMap(({ decidedAt, decisionId }) => (decidedAt ? [decisionId] : []));
  const histories = answered.length > 0 ? await historiesOf(db, answered) : [];
  return approvals.map((approval) => {
    const event = histories.find(({ decision }) => decision.id === approval.decisionId)?.answer;
    return { ...approvalView(approval, now), answer: event && answerView(event) };
  });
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
  return (await withAnswers(db, [approval], now))[0]!;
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
    const sameCall = await lockSameCall(tx, (await findApproval(tx, id, by.tenant)).id);
    const approval = await findApproval(tx, id, by.tenant);
    checkApprover(by, approval, status);
    await checkWaiting(tx, approval, now);
    const decidedBy = by.subject?.id ?? actorName(by);
    const decidedAt = new Date(now);
    // An approval is for one agent. A refusal ends every open request for the call.
    const answered = status === "approved" ? [approval] : sameCall.filter((each) => isOpen(each, now));
    await tx.query(
      "UPDATE octroi.approvals SET status = $2, decided_by = $3, decided_at = $4 WHERE id = ANY ($1::uuid[])",
      [answered.map((each) => each.id), status, decidedBy, decidedAt],
    );
    const name = status === "approved" ? "approval.approve" : "approval.refuse";
    for (const each of answered) {
      const details = { id: each.id, decidedBy, note };
      const event = { name, by, tenant: each.tenant ?? undefined, decision: each.decisionId, details };
      tx.record(adminEventRow(recorder.nextId(), event));
    }
    return approvalView({ ...approval, status, decidedBy, decidedAt }, now);
  });
}

async function findApproval(tx: Queryable, id: string, tenant: string | undefined): Promise<Approval> {
  const [approval] = await tx.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} FROM octroi.approvals WHERE id = $1 AND ($2::text IS NULL OR tenant = $2)`,
    [isId(id) ? id : null, columnText(tenant)],
  );
  if (approval) return approval;
  throw new OctroiError("unknown_approval", "no approval has that id: `octroi approval list` shows them");
}

function checkApprover({ subject }: Caller, approval: Approval, status?: Answer["status"]): void {
  if (!subject) return;
  const { andRoles = [] } = status === "approved" ? (JSON.parse(approval.call) as ShownCall) : {};
  const lacking = [approval.roles, ...andRoles].find(
    (roles) => !roles.some((role) => subject.roles.includes(role)),
  );
  if (lacking) throw new OctroiError("wrong_role", `this call needs the role ${lacking.join(" or ")}`);
  if (status === "approved" && [approval.subject, approval.agent].includes(columnText(subject.id))) {
    throw new OctroiError("own_call", "nobody approves their own call");
  }
}

async function checkWaiting(tx: Queryable, approval: Approval, now: number): Promise<void> {
  const { status, decidedBy, decidedAt, createdAt, expiresAt } = approval;
  if (status === "voided") {
    const block = (await listBlocks(tx, createdAt.getTime())).findLast((each) => stops(each, approval));
    const whose = block ? `${block.createdBy} blocked its ${block.field}` : "a block was added";
    throw new OctroiError("not_pending", `this approval was voided when ${whose}`);
  }
  if (status !== "pending") {
    const what = `${decidedBy} already ${status === "refused" ? "refused" : "approved"} this call`;
    const used = status === "spent" ? ", and the approval has been used" : "";
    throw new OctroiError("not_pending", `${what}, at ${decidedAt!.toISOString()}${used}`);
  }
  if (expiresAt.getTime() <= now) throw new OctroiError("approval_expired", "this approval has expired");
}
