// Unfinished calls belong to the subject who started them, whichever token that subject holds by now.
import type { Subject } from "../messages.js";
import { type Exchange, filterFor } from "./exchange.js";

export function holderOf({ options, context }: Exchange, subject: Subject | undefined): string {
  return JSON.stringify([options.server, context.sessionId, subject?.tenant, subject?.id]);
}

/** Asks the service who the exchange's subject is. */
export async function verifiedHolder(exchange: Exchange): Promise<string> {
  return holderOf(exchange, (await filterFor(exchange, "tools/call", [])).subject);
}
