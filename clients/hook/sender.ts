// Which agent sent an event. Copilot CLI, VS Code and Cursor also run the hooks in Claude Code's settings.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../typescript/src/enforce/index.js";
import type { HookEvent } from "./event.js";
import type { AgentName } from "./flags.js";
import { DAY_MS, digestOf, prune, stateFolder } from "./state.js";

export function senderOf(hook: AgentName, raw: JsonObject): AgentName {
  if (hook !== "claude-code") return hook;
  if ("cursor_version" in raw || "conversation_id" in raw) return "cursor";
  // Claude Code's events about calls all have a permission mode, and none has a time.
  return !("permission_mode" in raw) && ("timestamp" in raw || "sessionId" in raw) ? "copilot" : hook;
}

/** An agent's own hook notes each session that it serves. That it is in the settings would not show that it runs. */
export function noteSession(agent: AgentName, { session }: HookEvent): void {
  const folder = stateFolder("served");
  const file = join(folder, digestOf(agent, session));
  if (existsSync(file)) return;
  prune(folder, 7 * DAY_MS);
  writeFileSync(file, "");
}

export function isServed(agent: AgentName, { session }: HookEvent): boolean {
  return existsSync(join(stateFolder("served"), digestOf(agent, session)));
}
