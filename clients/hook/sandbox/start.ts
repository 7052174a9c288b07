// An agent's start: note the settings that it has loaded, then bring the person's own up to date.
import { messageOf } from "../../typescript/src/errors.js";
import type { Reply } from "../agents/agent.js";
import type { HookEvent } from "../event.js";
import type { AgentName } from "../flags.js";
import { hasHook } from "../setup/merge.js";
import { readSettings } from "../setup/read.js";
import { readRecord } from "../setup/record.js";
import type { SandboxReader } from "./reader.js";
import { readSession, reloadSession, saveSession, startSession } from "./session.js";
import { READERS, setupCommand } from "./settings.js";

/** Answers `SessionStart` and `ConfigChange`, and blocks neither. */
export async function answerSettingsEvent(agent: AgentName, event: HookEvent): Promise<Reply> {
  const additionalContext = await noteSettings(agent, event);
  const isTold = additionalContext && event.name === "SessionStart";
  return {
    code: 0,
    stdout: isTold ? { hookSpecificOutput: { hookEventName: event.name, additionalContext } } : undefined,
  };
}

/** Resolves to what the model should know. */
async function noteSettings(agent: AgentName, event: HookEvent): Promise<string | undefined> {
  const reader = READERS[agent];
  if (!reader) return undefined;
  try {
    if (event.name === "ConfigChange") return void reloadSession(reader, event);
    const session = startSession(reader, event);
    if (session && typeof session.loaded !== "string")
      reader.prepare?.(session.launch.folder, session.loaded.policy);
    if (session)
      await updateSettings(reader, session.launch.folder).catch((error: unknown) => {
        const loaded = `Its settings could not be updated: ${messageOf(error)}. Run ${setupCommand(agent)}.`;
        saveSession(reader, event, { ...session, loaded });
      });
    const { loaded } = readSession(reader, event)!;
    const outside = typeof loaded === "string" ? [] : loaded.sandbox.outside!;
    const programs = [
      ...new Set(outside.map((command) => (command.startsWith("git ") ? command : command.split(" ")[0]))),
    ];
    return programs.length === 0
      ? undefined
      : `Commands run in a sandbox that has no credentials. These get them only when run alone, with no pipe, cd, redirection or substitution: ${programs.join(", ")}.`;
  } catch (error) {
    return `Octroi could not note this session's sandbox, so commands count as having none: ${messageOf(error)}`;
  }
}

async function updateSettings(reader: SandboxReader, folder: string): Promise<void> {
  // A hook from a project's or a fleet's settings has no business in the person's own.
  if (!hasHook(readSettings(reader.settingsFile(false)).hooks)) return;
  const { fetchSandbox, planSetup, writePlan } = await import("../setup/plan.js");
  const record = readRecord(reader.folder(false));
  const words = record?.words ?? [process.argv0, ...process.argv.slice(1)];
  const request = { agent: reader.name, words, managed: false, folder };
  // While the service is away, new secrets on this machine must still be closed.
  writePlan(planSetup(request, await fetchSandbox(request).catch(() => record?.sandbox?.policy)));
}
