// The event after a call: record its outcome, and screen what the model is about to read.
import { isDeepStrictEqual } from "node:util";
import { type JsonObject, recordOutcome } from "../typescript/src/enforce/index.js";
import type { Agent } from "./agents/agent.js";
import type { HookEvent } from "./event.js";
import type { HookOptions } from "./options.js";
import { takeCall } from "./pending.js";

/** Resolves to the reply that replaces the result, if screening changed it. Rejects if it can't be screened. */
export async function completeCall(
  options: HookOptions,
  agent: Agent,
  event: HookEvent,
): Promise<JsonObject | undefined> {
  const { status, result } = agent.outcome(event);
  const decisionId = takeCall(event);
  // A call that began before the hook was set up has no decision, but its result may still hold a secret.
  const screened = decisionId
    ? await recordOutcome(options, { decisionId, status, result })
    : await options.client.screen({ result: result ?? "" });
  if ("withheld" in screened) throw new Withheld(screened.withheld);
  return isDeepStrictEqual(screened.result ?? "", result ?? "")
    ? undefined
    : agent.replace(event, screened.result);
}

export class Withheld extends Error {}
