import { findWholeHistory, type History } from "../audit/history.js";
import { storedFacets } from "../audit/stored.js";
import { decidedCall, payloadOf } from "../audit/view.js";
import type { Call } from "../call.js";
import { listBlocks, stops } from "../control/blocks.js";
import { assertNoDoubt } from "../control/replica.js";
import { OctroiError } from "../errors.js";
import { closeAttempt } from "../state/claims.js";
import type { Queryable } from "../store/database.js";
import { MAX_SKEW_MS } from "../time/synced-clock.js";
import { isWithin, withDecision } from "./allowed.js";
import type { DecisionService, Origin } from "./pipeline.js";
import { callerStamp } from "./record.js";
import { decisionOfTicket, ticketDigest, withSecretsOfTicket } from "./ticket.js";

export interface Redeemed extends Call {
  decisionId: string;
  expiresAt: string;
}

/** Spends a ticket and returns the exact call that it covers. */
export function redeem(
  { recorder, key, clock, replica }: DecisionService,
  origin: Origin,
  ticket: string,
): Promise<Redeemed> {
  const decisionId = decisionOfTicket(ticket);
  return withDecision(recorder, origin.caller, decisionId, async (tx) => {
    const history = await findWholeHistory(tx, decisionId);
    const payload = history && payloadOf(history.decision);
    const call = payload && decidedCall(history.decision, payload);
    const { expiresAt, ticketDigest: digest } = history?.body ?? {};
    if (
      !history ||
      !call ||
      !expiresAt ||
      digest !== ticketDigest(ticket) ||
      !isWithin(origin.caller, history)
    ) {
      throw new OctroiError("unknown_ticket", "no allowed call has that ticket");
    }
    assertNoDoubt(replica);
    await checkUnspent(tx, history, Date.parse(expiresAt), clock());
    if (history.body.claimed) await closeAttempt(tx, decisionId);
    const body = JSON.stringify({ caller: callerStamp(origin) });
    tx.record({
      id: recorder.nextId(),
      type: "redemption",
      decision: decisionId,
      facets: storedFacets(history.decision),
      body,
    });

    const args = withSecretsOfTicket(key, ticket, call.action.arguments ?? {});
    return { decisionId, ...call, action: { ...call.action, arguments: args }, expiresAt };
  });
}

async function checkUnspent(
  tx: Queryable,
  { decision, body, redemption, outcome, release }: History,
  expiresAt: number,
  now: number,
): Promise<void> {
  if (redemption ?? outcome ?? release)
    throw new OctroiError("ticket_spent", "that ticket was already spent");
  // If the clock was set back past the decision, the ticket's age is unknown.
  if (now >= expiresAt || now < Date.parse(body.time) - MAX_SKEW_MS)
    throw new OctroiError("ticket_expired", "that ticket has expired: ask again");
  // A block voids the ticket for good, even if it has been lifted since.
  const facets = storedFacets(decision);
  if ((await listBlocks(tx, Date.parse(body.time))).some((block) => stops(block, facets))) {
    throw new OctroiError("ticket_blocked", "a block has voided that ticket");
  }
}
