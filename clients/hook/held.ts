// Where an agent takes no replacement for a result, the conversation is stopped before the model reads it.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../typescript/src/enforce/index.js";
import type { HookEvent } from "./event.js";
import { digestOf, stateFolder } from "./state.js";

export interface HeldResult {
  decisionId?: string;
  /** Kept only if it could not be screened, to try again. Without it, the result is known to need a mask. */
  unscreened?: unknown;
}

/** A subagent has a conversation of its own. */
function folderOf({ session, raw }: HookEvent): string {
  return join(stateFolder("held"), digestOf(session, raw.agent_id ?? null));
}

/** Returns the reply that stops the agent. */
export function holdResult(event: HookEvent, held: HeldResult): JsonObject {
  const folder = folderOf(event);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, digestOf(event.callId ?? null)), JSON.stringify(held), { mode: 0o600 });
  return stop(folder, held);
}

/** Resolves to the reply that stops the agent, for as long as the conversation has a held result. */
export async function stopIfHeld(
  event: HookEvent,
  isClean: (held: HeldResult) => Promise<boolean>,
): Promise<JsonObject | undefined> {
  const folder = folderOf(event);
  if (!existsSync(folder)) return undefined;
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    let held = JSON.parse(readFileSync(file, "utf8")) as HeldResult;
    if (held.unscreened === undefined) return stop(folder, held);
    const answer = await isClean(held).catch(() => undefined);
    if (answer === false) writeFileSync(file, JSON.stringify((held = {})));
    if (!answer) return stop(folder, held);
  }
  rmSync(folder, { recursive: true, force: true });
  return undefined;
}

function stop(folder: string, { unscreened }: HeldResult): JsonObject {
  const reason =
    unscreened === undefined
      ? "A tool's output holds something that must be masked, and this agent can't replace it. The model has not read it. " +
        `Start a new conversation, or rewind this one to before that call and then delete ${folder}.`
      : "A tool's output could not be screened, so the model has not read it. Go on once Octroi can be reached.";
  return { continue: false, stopReason: reason, decision: "block", reason };
}
