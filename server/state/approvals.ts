// Calls that wait for a person.
import { type Facet, type Facets, FACETS } from "../audit/row.js";
import type { ApprovalAnswer } from "../audit/view.js";
import type { Call, Kind } from "../call.js";
import type { Json } from "../json/value.js";
import type { Opening } from "../manifest/openings.js";
import type { Queryable } from "../store/database.js";
import { MAX_SKEW_MS } from "../time/synced-clock.js";

export interface Approval extends Record<Facet, string | null> {
  id: string;
  status: "pending" | "approved" | "refused" | "spent" | "voided" | "lasting" | "ended" | "outdated";
  roles: string[];
  decisionId: string;
  /** A `ShownCall`, as JSON. */
  call: string;
  decidedBy: string | null;
  decidedAt: Date | null;
  /** Whether it was approved to last, whatever has become of it since. */
  lasting: boolean;
  endedBy: string | null;
  createdAt: Date;
  expiresAt: Date;
}

/** What an approver is shown: parts of the policy's input. A stored request may have no `labels` or `withheld`. */
export interface ShownCall extends Call {
  subject: Call["subject"] & { verified: boolean };
  action: Call["action"] & { capability?: string; kind?: Kind; owner?: string };
  environment: Call["environment"] & { time: string; labels?: string[] };
  grant?: string;
  /** Where several rules ask for approval, the approver also needs a role from each of these lists. */
  andRoles?: string[][];
  /** The pointers of the defaults that the policy judged, and that the tool does not get. */
  withheld?: string[];
  labels?: string[];
  targets?: readonly Json[];
  /** Present if the approver may open the whole grant. */
  opens?: Opening;
}

export interface ApprovalView extends ShownCall, Omit<Approval, Facet | "call" | "status"> {
  status: Approval["status"] | "expired";
  /** The approver's answer, which stays after the request has expired or a block has ended it. */
  answer?: ApprovalAnswer;
}

export const APPROVAL_COLUMNS = `id, status, roles, decision AS "decisionId", call, ${FACETS.join(", ")},
  decided_by AS "decidedBy", decided_at AS "decidedAt", created_at AS "createdAt", expires_at AS "expiresAt",
  grant_digest IS NOT NULL AS lasting, ended_by AS "endedBy"`;

export function shownIn({ call }: Approval): ShownCall {
  return JSON.parse(call) as ShownCall;
}

export interface ApprovalKey {
  subjectKey: string;
  /** A digest of the subject, the exact call and the roles that may approve it. */
  fingerprint: string;
}

/** The open requests for this call, locked against approvers and blocks. A refusal stays open until it expires. */
export function findApprovals(tx: Queryable, key: ApprovalKey, now: number): Promise<Approval[]> {
  // If the clock was set back past a request, its age is unknown, so it can only refuse.
  return tx.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} FROM octroi.approvals
     WHERE holder = $1 AND fingerprint = $2 AND status IN ('pending', 'approved', 'refused') AND expires_at > $3
       AND (status = 'refused' OR created_at < $4)
     ORDER BY id FOR UPDATE`,
    [key.subjectKey, key.fingerprint, new Date(now), new Date(now + MAX_SKEW_MS)],
  );
}

/** Every request for the same call as this one, through any agent. They are locked in the order of `findApprovals`. */
export function lockSameCall(tx: Queryable, id: string): Promise<Approval[]> {
  return tx.query<Approval>(
    `SELECT ${APPROVAL_COLUMNS} FROM octroi.approvals
     WHERE (holder, fingerprint) = (SELECT holder, fingerprint FROM octroi.approvals WHERE id = $1)
       AND grant_digest IS NULL ORDER BY id FOR UPDATE`,
    [id],
  );
}

export async function countPending(db: Queryable, now: number, subjectKey?: string): Promise<number> {
  const [row] = await db.query<{ count: number }>(
    "SELECT count(*) FROM octroi.approvals WHERE status = 'pending' AND expires_at > $1 AND ($2::text IS NULL OR holder = $2)",
    [new Date(now), subjectKey],
  );
  return row!.count;
}

export interface NewApproval extends ApprovalKey {
  id: string;
  roles: readonly string[];
  decisionId: string;
  call: ShownCall;
  facets: Facets;
  expiresAt: Date;
}

export async function askApproval(tx: Queryable, approval: NewApproval, now: number): Promise<void> {
  const { id, subjectKey, fingerprint, roles, decisionId, call, facets, expiresAt } = approval;
  await tx.query(
    `INSERT INTO octroi.approvals
       (id, holder, fingerprint, status, roles, decision, call, created_at, announce_at, expires_at, ${FACETS.join(", ")})
     VALUES ($1, $2, $3, 'pending', $4, $5, $6, $7, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
    [
      ...[id, subjectKey, fingerprint, roles, decisionId, JSON.stringify(call), new Date(now), expiresAt],
      ...FACETS.map((facet) => facets[facet]),
    ],
  );
}

export async function spendApproval(tx: Queryable, id: string): Promise<void> {
  await tx.query("UPDATE octroi.approvals SET status = 'spent' WHERE id = $1", [id]);
}

/** Voids the approvals that a block matches, and returns their ids. */
export async function voidApprovals(
  tx: Queryable,
  { field, value, tenant }: { field: Facet; value: string; tenant: string | null },
  now: number,
): Promise<string[]> {
  const column = field === "kind" ? "coalesce(kind, $1)" : field;
  // Rows are locked in the order that a decision takes them: its requests, and then a lasting approval.
  const voided = await tx.query<{ id: string }>(
    `UPDATE octroi.approvals SET status = 'voided' WHERE id IN (
       SELECT id FROM octroi.approvals
       WHERE status IN ('pending', 'approved', 'lasting') AND expires_at > $3 AND ($2::text IS NULL OR tenant = $2)
         AND (${column} = $1 OR $4 = ANY (reached)) ORDER BY status = 'lasting', id FOR UPDATE)
     RETURNING id`,
    [value, tenant, new Date(now), `${field} ${value}`],
  );
  return voided.map(({ id }) => id);
}

/** One person needs a role from each list. */
export function neededRoles(roles: string[], andRoles: string[][] = []): string {
  return [roles, ...andRoles].map((anyOf) => anyOf.join(" or ")).join(", and ");
}

export function approvalUrl(publicUrl: string | undefined, id: string): string | undefined {
  return publicUrl && `${publicUrl}/console/#/approvals/${id}`;
}

const UNSETTLED = ["pending", "approved", "lasting"];

/** Whether the request could still lead to an allow. */
export function isOpen({ status, expiresAt }: Approval, now: number): boolean {
  return UNSETTLED.includes(status) && expiresAt.getTime() > now;
}

export function approvalView(approval: Approval, now: number): ApprovalView {
  const { id, roles, decisionId, decidedBy, decidedAt, createdAt, expiresAt, lasting, endedBy } = approval;
  const lapsed = expiresAt.getTime() <= now && UNSETTLED.includes(approval.status);
  const call = shownIn(approval);
  const status = lapsed ? "expired" : approval.status;
  const { labels = call.environment.labels } = call;
  const course = { createdAt, expiresAt, decidedBy, decidedAt, lasting, endedBy };
  return { id, status, roles, decisionId, ...call, labels, ...course };
}
