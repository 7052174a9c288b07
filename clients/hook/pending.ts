// The decisions of allowed calls that have not ended yet.
import { unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookEvent } from "./event.js";
import { DAY_MS, digestOf, prune, stateFolder } from "./state.js";

/** A call with no id is known by what it asked for. */
function keyOf({ session, callId, tool, input }: HookEvent): string {
  return callId ? digestOf(session, callId) : digestOf(session, tool, input);
}

/** The file is empty. Its name is the call's key, the time and the decision's id. */
export function rememberCall(event: HookEvent, decisionId: string): void {
  const name = `${keyOf(event)}.${Date.now()}.${encodeURIComponent(decisionId)}`;
  writeFileSync(join(stateFolder("calls"), name), "");
}

/** The id of the call's decision, given out once. Of identical calls it takes the latest. */
export function takeCall(event: HookEvent): string | undefined {
  const folder = stateFolder("calls");
  const key = keyOf(event);
  // A call that the person refuses at the agent's own prompt never ends.
  const names = prune(folder, DAY_MS).sort();
  return names.findLast((name) => name.startsWith(key) && remove(join(folder, name)))?.split(".")[2];
}

/** False if the hook of an identical call removed it first. */
function remove(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}
