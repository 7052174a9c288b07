// Approvals that open a whole grant to one subject for a while.
import { columnText, type Facets } from "../audit/row.js";
import type { Opening } from "../manifest/openings.js";
import type { Queryable } from "../store/database.js";
import { MAX_SKEW_MS } from "../time/synced-clock.js";
import { type Approval, APPROVAL_COLUMNS } from "./approvals.js";

/** Once an approval has this many names for blocks to match, it covers no new agent or session. */
const MAX_REACHED = 5000;

function namesOf(facets: Facets): string[] {
  return Object.entries(facets).flatMap(([field, value]) => (value === undefined ? [] : `${field} ${value}`));
}

export async function makeLasting(tx: Queryable, id: string, opening: Opening, until: Date): Promise<void> {
  const reached = opening.tools.flatMap(({ server, name, kind }) =>
    namesOf({ server: columnText(server), tool: columnText(name), kind }),
  );
  await tx.query(
    "UPDATE octroi.approvals SET status = 'lasting', grant_digest = $2, reached = $3, expires_at = $4 WHERE id = $1",
    [id, opening.digest, [...new Set(reached)], until],
  );
}

/** Finds the approval that has opened this grant to the subject, and notes the call's agent and session on it. */
export async function useLasting(
  tx: Queryable,
  {
    subjectKey,
    roles,
    facets,
    opening,
  }: { subjectKey: string; roles: string[]; facets: Facets; opening: Opening },
  now: number,
): Promise<Approval | undefined> {
  const { agent, session } = facets;
  const times = [new Date(now), new Date(now + MAX_SKEW_MS)];
  // Nobody approves their own agent's calls. If the clock was set back past an approval, its age is unknown.
  const [approval] = await tx.query<Approval>(
    `UPDATE octroi.approvals SET reached = CASE WHEN reached @> $3 THEN reached ELSE reached || $3::text[] END
     WHERE id = (
       SELECT id FROM octroi.approvals
       WHERE holder = $1 AND grant_digest = $2 AND status = 'lasting' AND expires_at > $6 AND decided_at < $7
         AND roles <@ $4 AND decided_by IS DISTINCT FROM $5 AND (reached @> $3 OR cardinality(reached) < ${MAX_REACHED})
       ORDER BY expires_at DESC LIMIT 1 FOR UPDATE)
     RETURNING ${APPROVAL_COLUMNS}`,
    [subjectKey, opening.digest, namesOf({ agent, session }), roles, agent, ...times],
  );
  return approval;
}

/** Closes the requests for a call that runs under a lasting approval, so that nobody answers them in vain. */
export async function settleRequests(tx: Queryable, requests: Approval[], lasting: Approval): Promise<void> {
  if (requests.length === 0) return;
  await tx.query(
    "UPDATE octroi.approvals SET status = 'spent', decided_by = $2, decided_at = $3 WHERE id = ANY ($1::uuid[])",
    [requests.map(({ id }) => id), lasting.decidedBy, lasting.decidedAt],
  );
}

/** Returns whether it was in force. */
export async function endLasting(tx: Queryable, id: string, by: string, now: Date): Promise<boolean> {
  const ended = await tx.query(
    `UPDATE octroi.approvals SET status = 'ended', ended_by = $2, expires_at = $3
     WHERE id = $1 AND status = 'lasting' AND expires_at > $3 RETURNING id`,
    [id, by, now],
  );
  return ended.length > 0;
}

/** Ends, for good, each lasting approval whose grant is not among these. Returns their ids. */
export async function outdateApprovals(
  tx: Queryable,
  openings: Iterable<Opening>,
  now: Date,
): Promise<string[]> {
  const outdated = await tx.query<{ id: string }>(
    `UPDATE octroi.approvals SET status = 'outdated', expires_at = $2
     WHERE status = 'lasting' AND expires_at > $2 AND grant_digest <> ALL ($1::text[]) RETURNING id`,
    [[...openings].map(({ digest }) => digest), now],
  );
  return outdated.map(({ id }) => id);
}
