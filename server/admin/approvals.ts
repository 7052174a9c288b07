// Listing and answering the calls that wait for a person, and ending lasting approvals.
import { z } from "zod";
import { parseDuration } from "../../clients/common/duration.js";
import type { Caller } from "../access/rights.js";
import { actorName, adminEventRow } from "../audit/admin-events.js";
import { historiesOf } from "../audit/history.js";
import { isId } from "../audit/id.js";
import { columnText } from "../audit/row.js";
import { pagingShape } from "../audit/search/filters.js";
import { answerView } from "../audit/view.js";
import { currentActivation } from "../control/activations.js";
import { listBlocks, stops } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import type { Rollout } from "../control/rollout.js";
import { OctroiError } from "../errors.js";
import type { Opening } from "../manifest/openings.js";
import { endLasting, makeLasting } from "../state/lasting.js";
import type { Queryable } from "../store/database.js";
import {
  type Approval,
  APPROVAL_COLUMNS,
  approvalView,
  isOpen,
  lockSameCall,
  neededRoles,
  shownIn,
  type ApprovalView,
} from "../state/approvals.js";

export const approvalQuerySchema = z.strictObject({
  status: z.enum(["pending", "lasting", "all"]).default("pending"),
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: pagingShape.cursor,
  /** Part of the name of a subject, tenant, agent, session, server or tool, or of `SERVER / TOOL`. */
  find: z.string().trim().optional(),
});

export interface ApprovalPage {
  approvals: ApprovalView[];
  /** How many match, on all pages. */
  total: number;
  next?: string;
}

/** A request's names, also as the console and the command line join them. */
const NAMES = `concat_ws(' ', subject, 'of ' || tenant, agent, session, server || '/' || tool, tool, 'on ' || server, id)`;
const comparable = (text: string) => `regexp_replace(lower(${text}), ' */ *', '/', 'g')`;

const MATCHING = `FROM octroi.approvals
  WHERE ($1::text IS NULL OR tenant = $1) AND ($2::text[] IS NULL OR roles && $2)
    AND ($3 = 'all' OR (status = $3 AND expires_at > $4))
    AND ($5::text IS NULL OR strpos(${comparable(NAMES)}, ${comparable("$5")}) > 0)`;

/** Pending or lasting ones, oldest first, or the latest of any status. An approver sees those that name one of its roles. */
export async function listApprovals(
  db: Queryable,
  caller: Caller,
  { status, limit, cursor, find }: z.infer<typeof approvalQuerySchema>,
  now: number,
): Promise<ApprovalPage> {
  const [order, after] = status === "all" ? ["DESC", "<"] : ["ASC", ">"];
  const values = [columnText(caller.tenant), caller.subject?.roles, status, new Date(now), columnText(find)];
  const [counted] = await db.query<{ count: number }>(`SELECT count(*) ${MATCHING}`, values);
  const rows = await db.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} ${MATCHING} AND ($6::uuid IS NULL OR id ${after} $6) ORDER BY id ${order} LIMIT ${limit + 1}`,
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
  /** How long the whole grant is opened for, in milliseconds. */
  for?: number;
}

export function answerApproval(
  { recorder, revisions, clock }: Rollout,
  by: Caller,
  { id, status, note, for: lasts }: Answer,
): Promise<ApprovalView> {
  const now = clock();
  // A grant is opened under the lock of activations, so that one which changes the grant ends the approval too.
  return recorder.transact(lasts === undefined ? `approval ${id}` : "control", async (tx) => {
    const sameCall = await lockSameCall(tx, (await findApproval(tx, id, by.tenant)).id);
    const approval = await findApproval(tx, id, by.tenant);
    checkApprover(by, approval, status);
    await checkWaiting(tx, approval, now);
    const opened =
      lasts === undefined ? undefined : await checkLasting(tx, revisions.active, approval, lasts, now);
    const decidedBy = by.subject?.id ?? actorName(by);
    const decidedAt = new Date(now);
    // An approval is for one agent. A refusal ends every open request for the call.
    const answered = status === "approved" ? [approval] : sameCall.filter((each) => isOpen(each, now));
    await tx.query(
      "UPDATE octroi.approvals SET status = $2, decided_by = $3, decided_at = $4 WHERE id = ANY ($1::uuid[])",
      [answered.map((each) => each.id), status, decidedBy, decidedAt],
    );
    if (opened) await makeLasting(tx, approval.id, opened.opening, opened.until);
    const name = status === "approved" ? "approval.approve" : "approval.refuse";
    for (const each of answered) {
      const details = { id: each.id, decidedBy, note, until: opened?.until, grant: opened?.opening.grant };
      const event = { name, by, tenant: each.tenant ?? undefined, decision: each.decisionId, details };
      tx.record(adminEventRow(recorder.nextId(), event));
    }
    return approvalView(await findApproval(tx, id, by.tenant), now);
  });
}

/** What a lasting approval would open, which must be what its approver was shown, and until when. */
async function checkLasting(
  tx: Queryable,
  active: Revision | undefined,
  approval: Approval,
  lasts: number,
  now: number,
): Promise<{ opening: Opening; until: Date }> {
  const { grant, opens: opening } = shownIn(approval);
  if (!opening) {
    const why = "its grant has no approval.lasts, a deny rule holds it too, or its command can't be read";
    throw new OctroiError("invalid_request", `this call can be approved only once: ${why}`);
  }
  if (lasts > parseDuration(opening.lasts)!)
    throw new OctroiError("invalid_request", `the grant ${grant} can be opened for at most ${opening.lasts}`);
  if (active?.name !== (await currentActivation(tx))?.revision)
    throw new OctroiError("unavailable", "this replica is still loading the active bundle: try again");
  if (active?.manifest?.openings.get(grant!)?.digest !== opening.digest)
    throw new OctroiError(
      "changed_since",
      `the grant ${grant} has changed since this request: have the call sent again`,
    );
  const { expires } = opening.grant;
  const until = Math.min(now + lasts, typeof expires === "string" ? Date.parse(expires) : Infinity);
  return { opening, until: new Date(until) };
}

export function endApproval(
  { recorder, clock }: Rollout,
  by: Caller,
  id: string,
  note?: string,
): Promise<ApprovalView> {
  return recorder.transact(`approval ${id}`, async (tx) => {
    checkApprover(by, await findApproval(tx, id, by.tenant));
    const [now, endedBy] = [clock(), by.subject?.id ?? actorName(by)];
    const ended = await endLasting(tx, id, endedBy, new Date(now));
    const approval = await findApproval(tx, id, by.tenant);
    const view = approvalView(approval, now);
    if (!ended) {
      const how = view.endedBy ? `was already ended by ${view.endedBy}` : `is ${view.status}, not lasting`;
      throw new OctroiError("not_pending", `this approval ${how}`);
    }
    const event = {
      name: "approval.end",
      by,
      tenant: approval.tenant ?? undefined,
      decision: view.decisionId,
    };
    tx.record(adminEventRow(recorder.nextId(), { ...event, details: { id: view.id, endedBy, note } }));
    return view;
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
  const { andRoles = [] } = status === "approved" ? shownIn(approval) : {};
  const { roles } = approval;
  if (![roles, ...andRoles].every((anyOf) => anyOf.some((role) => subject.roles.includes(role))))
    throw new OctroiError("wrong_role", `this call needs the role ${neededRoles(roles, andRoles)}`);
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
