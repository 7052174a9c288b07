// `octroi hook AGENT`: one process for each event. Agents run the call on any exit code but 2, so every failure is a 2.
import { text } from "node:stream/consumers";
import { messageOf } from "../typescript/src/enforce/index.js";
import { completeCall, proceed, withholdAfter } from "./after.js";
import type { Agent, Reply } from "./agents/agent.js";
import { decideCall, deny } from "./before.js";
import { type HookEvent, parseEvent, readEvent, UnclearCall } from "./event.js";
import { AGENT_NAMES, type AgentName, deadlineSeconds } from "./flags.js";
import { isGuarded } from "./mcp.js";
import { type Flags, hookOptions, readFlags } from "./options.js";
import { isServed, noteSession, senderOf } from "./sender.js";

const AGENTS: Record<AgentName, () => Promise<Agent>> = {
  "claude-code": async () => (await import("./agents/claude-code.js")).claudeCode,
  codex: async () => (await import("./agents/codex.js")).codex,
  gemini: async () => (await import("./agents/gemini.js")).gemini,
  copilot: async () => (await import("./agents/copilot.js")).copilot,
  cursor: async () => (await import("./agents/cursor.js")).cursor,
};

/** Never rejects. `args` start with the agent's name. */
export async function runHook([name, ...args]: string[], input: NodeJS.ReadableStream): Promise<Reply> {
  let agent: Agent | undefined;
  let event: HookEvent | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    const hook = AGENT_NAMES.find((known) => known === name);
    if (!hook) throw new Error(`the agent must be one of ${AGENT_NAMES.join(", ")}`);
    agent = await AGENTS[hook]();
    const flags = readFlags(args);
    const seconds = deadlineSeconds(flags["approval-wait"]?.at(-1));
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`it took more than ${seconds} s`)), seconds * 1000);
    });
    const raw = parseEvent(await Promise.race([text(input), deadline]));
    const sender = senderOf(hook, raw);
    agent = await AGENTS[sender]();
    event = readEvent(agent.rename?.(raw) ?? raw, [...agent.events.before, ...agent.events.after]);
    if (isLeftToOthers(hook, sender, agent, event) || isGuarded(agent.mcpCall(event), flags.guarded))
      return { code: 0, stdout: agent.allow?.(event) };
    return await Promise.race([answer(sender, flags, agent, event), deadline]);
  } catch (error) {
    if (event && agent?.events.after.includes(event.name)) return withholdAfter(agent, event, error);
    const reason =
      error instanceof UnclearCall ? "(invalid_arguments):" : "(unavailable): Octroi's hook failed, because";
    return deny(event?.tool === "" ? undefined : agent, `Denied ${reason} ${messageOf(error)}.`);
  } finally {
    clearTimeout(timer);
  }
}

/** So that no call is decided twice, Claude Code's hook stands in for another agent's only where that doesn't run. */
function isLeftToOthers(hook: AgentName, sender: AgentName, agent: Agent, event: HookEvent): boolean {
  if (hook === sender) {
    if (agent.events.start) noteSession(sender, event);
    return event.name === agent.events.start || agent.decidesLater?.(event) === true;
  }
  if (isServed(sender, event)) return true;
  if (agent.decidesLater?.(event)) throw new Error(`MCP calls need \`octroi hook setup ${sender} --write\``);
  return !event.tool && !agent.events.proceed?.includes(event.name);
}

async function answer(sender: AgentName, flags: Flags, agent: Agent, event: HookEvent): Promise<Reply> {
  if (["SessionStart", "ConfigChange"].includes(event.name))
    return (await import("./sandbox/start.js")).answerSettingsEvent(sender, event);
  if (agent.events.proceed?.includes(event.name)) return proceed(() => hookOptions(sender, flags), event);
  if (!event.tool) throw new Error(`${sender} has no tool event named ${event.name}`);
  const options = hookOptions(sender, flags);
  const handle = agent.events.before.includes(event.name) ? decideCall : completeCall;
  // Earlier outcomes come first, since a call may be refused while the same one has none.
  await options.client.sendKeptOutcomes();
  return handle(options, agent, event);
}
