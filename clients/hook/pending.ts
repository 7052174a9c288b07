// Allowed calls that have not ended yet. Each event is a new process, so their decisions' ids wait on disk.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sortedJson } from "../common/json.js";
import type { HookEvent } from "./event.js";
import { homeFolder } from "./paths.js";

/** A call that the person refuses at the agent's own prompt never ends. */
const KEPT_MS = 86_400_000;

function openFolder(): string {
  const folder = join(process.env.XDG_STATE_HOME || join(homeFolder(), ".local/state"), "octroi/calls");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** A call with no id is known by what it asked for. */
function keyOf({ session, callId, tool, input }: HookEvent): string {
  const call = callId ? [session, callId] : [session, tool, input];
  return createHash("sha256").update(sortedJson(call)).digest("hex");
}

/** The file is empty. Its name is the call's key, the time and the decision's id. */
export function rememberCall(event: HookEvent, decisionId: string): void {
  writeFileSync(join(openFolder(), `${keyOf(event)}.${Date.now()}.${encodeURIComponent(decisionId)}`), "");
}

/** The id of the call's decision, given out once. Of identical calls it takes the latest. */
export function takeCall(event: HookEvent): string | undefined {
  const folder = openFolder();
  const wanted = keyOf(event);
  let taken: string | undefined;
  for (const name of readdirSync(folder).sort().reverse()) {
    const [key, time, decisionId] = name.split(".");
    if (Date.now() - Number(time) > KEPT_MS) rmSync(join(folder, name), { force: true });
    else if (!taken && key === wanted && remove(join(folder, name))) taken = decisionId;
  }
  return taken;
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
