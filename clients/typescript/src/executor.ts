import type { Octroi } from "./client.js";
import { recordOutcome } from "./enforce/outcome.js";
import { messageOf, ServiceError } from "./errors.js";
import { hasExpired } from "./expiry.js";
import type { RedeemedCall } from "./messages.js";

export interface Execution {
  decisionId: string;
  /** `error` when `run` threw. */
  status: "ok" | "error";
  /** What `run` returned or the message of what it threw, screened; or a note that it is withheld. */
  result: unknown;
  withheld: boolean;
}

/**
 * Spends a ticket, runs the call that was decided and records how it ended.
 * Rejects with a ServiceError, and runs nothing, unless the ticket is good.
 */
export async function execute(
  client: Octroi,
  ticket: string,
  run: (call: RedeemedCall) => unknown,
  { executor }: { executor?: string } = {},
): Promise<Execution> {
  const call = await client.redeem(ticket);
  const { decisionId } = call;
  if (hasExpired(call)) {
    await recordOutcome({ client, executor }, { decisionId, status: "not_run" });
    throw new ServiceError("ticket_expired", "the ticket expired while it was being redeemed", "stop");
  }
  let status: Execution["status"] = "ok";
  let result: unknown;
  try {
    result = await run(call);
  } catch (error) {
    status = "error";
    result = messageOf(error);
  }
  const outcome = await recordOutcome({ client, executor }, { decisionId, status, result });
  const withheld = "withheld" in outcome;
  return { decisionId, status, result: withheld ? outcome.withheld : outcome.result, withheld };
}
