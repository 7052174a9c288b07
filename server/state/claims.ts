// What an allowed call holds until it is completed: its key, its dedupe window and its share of a budget.
import type { Queryable } from "../store/database.js";
import type { Quote } from "./budgets.js";

export interface ClaimRequest {
  /** A digest of the subject and the exact call. */
  fingerprint: string;
  idempotencyKey?: string;
  dedupeMs?: number;
  /** A digest of the caller, its `requestId` and the call. */
  attempt?: string;
}

export interface ExistingClaim {
  decision: string;
  finished: boolean;
  /** The same attempt is a `retry` while its allow lasts, and then `late`. `other_call` is the same key on another call. */
  relation: "retry" | "late" | "repeat" | "other_call";
}

const RETRY = "(attempt = $3 AND usable_until > $4)";

/** Finds an earlier claim that conflicts with this call. */
export async function findClaim(
  tx: Queryable,
  request: ClaimRequest,
  now: number,
): Promise<ExistingClaim | undefined> {
  const [existing] = await tx.query<ExistingClaim>(
    `SELECT decision, finished,
       CASE WHEN ${RETRY} THEN 'retry' WHEN attempt = $3 THEN 'late'
         WHEN fingerprint = $1 THEN 'repeat' ELSE 'other_call' END AS relation
     FROM octroi.claims
     WHERE ${RETRY} OR (fingerprint = $1 AND dedupe_until > $4)
       OR (idempotency_key = $2 AND (expires_at IS NULL OR expires_at > $4))
     ORDER BY ${RETRY} IS TRUE DESC, (idempotency_key = $2) IS TRUE DESC LIMIT 1`,
    [request.fingerprint, request.idempotencyKey, request.attempt, new Date(now)],
  );
  // After a restart, the primary shows commits that its synchronous standby may lack. Only a write waits for that.
  if (existing?.relation === "retry")
    await tx.query("UPDATE octroi.claims SET attempt = attempt WHERE decision = $1", [existing.decision]);
  return existing;
}

export interface NewClaim extends ClaimRequest {
  decision: string;
  spent?: Quote;
  /** When the allow expires. */
  usableUntil: number;
}

export async function addClaim(tx: Queryable, claim: NewClaim, now: number): Promise<void> {
  const { decision, fingerprint, idempotencyKey, dedupeMs, attempt, spent } = claim;
  const dedupeUntil = dedupeMs === undefined ? undefined : new Date(now + dedupeMs);
  const neededUntil = Math.max(claim.usableUntil, dedupeUntil?.getTime() ?? 0, spent?.endsAt.getTime() ?? 0);
  // A key that has expired but was not swept yet passes to the new call.
  await tx.query(
    `INSERT INTO octroi.claims
       (decision, fingerprint, idempotency_key, dedupe_until, attempt, budget, budget_ends_at, amount, expires_at, usable_until)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8::numeric, $9, $10)
     ON CONFLICT (idempotency_key) DO UPDATE SET
       (decision, fingerprint, dedupe_until, attempt, budget, budget_ends_at, amount, expires_at, usable_until, finished) =
       ($1, $2, $4, $5, $6, $7, $8::numeric, $9, $10, false)`,
    [
      ...[decision, fingerprint, idempotencyKey, dedupeUntil, attempt],
      ...[spent?.budget, spent?.endsAt, spent && String(spent.amount)],
      idempotencyKey === undefined ? new Date(neededUntil) : null,
      new Date(claim.usableUntil),
    ],
  );
}

/** Stops retries from getting the same allow, once it is known to have been delivered. */
export async function closeAttempt(tx: Queryable, decision: string): Promise<void> {
  await tx.query("UPDATE octroi.claims SET attempt = NULL WHERE decision = $1", [decision]);
}

/** The calls ran. Their keys now answer `duplicate`, until `keepKeyUntil`. */
export async function finishClaims(tx: Queryable, decisions: string[], keepKeyUntil: number): Promise<void> {
  await tx.query(
    `UPDATE octroi.claims SET finished = true, attempt = NULL, expires_at = coalesce(expires_at, greatest(dedupe_until, $2))
     WHERE decision = ANY ($1::uuid[])`,
    [decisions, new Date(keepKeyUntil)],
  );
}

/** The call did not run, so its key, dedupe window and budget are given back. */
export async function refundClaim(tx: Queryable, decision: string): Promise<void> {
  await tx.query(
    `WITH claim AS (DELETE FROM octroi.claims WHERE decision = $1 RETURNING *)
     UPDATE octroi.budgets SET used = used - claim.amount FROM claim
     WHERE budgets.budget = claim.budget AND budgets.expires_at = claim.budget_ends_at`,
    [decision],
  );
}

/** Frees an unfinished call's key and window. Its budget stays spent, since it may have run. */
export async function releaseClaim(tx: Queryable, decision: string): Promise<boolean> {
  const released = await tx.query(
    `DELETE FROM octroi.claims
     WHERE decision = $1 AND NOT finished AND (idempotency_key IS NOT NULL OR dedupe_until IS NOT NULL) RETURNING decision`,
    [decision],
  );
  return released.length > 0;
}
