// The events after a call: record its outcome, and screen what the model is about to read.
import { isDeepStrictEqual } from "node:util";
import { messageOf, recordOutcome } from "../typescript/src/enforce/index.js";
import type { Agent, Reply } from "./agents/agent.js";
import type { HookEvent } from "./event.js";
import { type HeldResult, holdResult, stopIfHeld } from "./held.js";
import type { HookOptions } from "./options.js";
import { takeCall } from "./pending.js";

/** Claude Code sends what a monitored command prints as a prompt, and not as a result. */
const MONITOR_OUTPUT = /^<task-notification>[^]*<event>/;

/** Rejects if the result can't be screened. */
export async function completeCall(options: HookOptions, agent: Agent, event: HookEvent): Promise<Reply> {
  const { status, result } = agent.outcome(event);
  const decisionId = takeCall(event);
  // A call that began before the hook was set up has no decision, but its result may still hold a secret.
  const screened = decisionId
    ? await recordOutcome(options, { decisionId, status, result })
    : await options.client.screen({ result: result ?? "" });
  if ("withheld" in screened) return withhold(agent, event, screened.withheld, decisionId);
  if (isDeepStrictEqual(screened.result ?? "", result ?? ""))
    return { code: 0, stdout: agent.allow?.(event) };
  return { code: 0, stdout: agent.replace(event, screened.result) ?? hold(agent, event, {}) };
}

export function withholdAfter(agent: Agent, event: HookEvent, error: unknown): Reply {
  const note = `The call did run, but its result is withheld because it could not be screened: ${messageOf(error)}.`;
  return withhold(agent, event, note);
}

function withhold(agent: Agent, event: HookEvent, note: string, decisionId?: string): Reply {
  if (!agent.withhold) return { code: 2, stderr: note };
  const unscreened = agent.outcome(event).result ?? "";
  return { code: 0, stdout: agent.withhold(event, note) ?? hold(agent, event, { decisionId, unscreened }) };
}

function hold(agent: Agent, event: HookEvent, held: HeldResult) {
  return agent.canStop?.(event) ? holdResult(event, held) : undefined;
}

/** The model is about to read on. Most such events need no service, so `connect` is called only if one does. */
export async function proceed(connect: () => HookOptions, event: HookEvent): Promise<Reply> {
  async function isClean({ decisionId, unscreened }: HeldResult): Promise<boolean> {
    const { result } = await connect().client.screen({ decisionId, result: unscreened });
    return isDeepStrictEqual(result, unscreened);
  }

  const stop = await stopIfHeld(event, isClean);
  const { prompt } = event.raw;
  if (stop || typeof prompt !== "string" || !MONITOR_OUTPUT.test(prompt)) return { code: 0, stdout: stop };
  const reason =
    "A monitored command printed something that must be masked, so the model was not told of it.";
  return {
    code: 0,
    stdout: (await isClean({ unscreened: prompt })) ? undefined : { decision: "block", reason },
  };
}
