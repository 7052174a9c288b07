// `octroi hook AGENT`: one process for each event. Agents run the call on any exit code but 2, so every failure is a 2.
import { text } from "node:stream/consumers";
import { type JsonObject, messageOf } from "../typescript/src/enforce/index.js";
import { completeCall, Withheld } from "./after.js";
import type { Agent } from "./agents/agent.js";
import { decideCall } from "./before.js";
import { type HookEvent, parseEvent, UnclearCall } from "./event.js";
import { AGENT_NAMES, type AgentName, deadlineSeconds } from "./flags.js";
import { type HookOptions, hookOptions, readFlags } from "./options.js";

export interface HookReply {
  code: 0 | 2;
  stdout?: JsonObject;
  stderr?: string;
}

const AGENTS: Record<AgentName, () => Promise<Agent>> = {
  "claude-code": async () => (await import("./agents/claude-code.js")).claudeCode,
  codex: async () => (await import("./agents/codex.js")).codex,
  gemini: async () => (await import("./agents/gemini.js")).gemini,
};

/** Never rejects. `args` start with the agent's name. */
export async function runHook([name, ...args]: string[], input: NodeJS.ReadableStream): Promise<HookReply> {
  let agent: Agent | undefined;
  let event: HookEvent | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    if (!AGENT_NAMES.includes(name as AgentName))
      throw new Error(`the agent must be one of ${AGENT_NAMES.join(", ")}`);
    const flags = readFlags(args);
    const seconds = deadlineSeconds(flags["approval-wait"]?.at(-1));
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`it took more than ${seconds} s`)), seconds * 1000);
    });
    agent = await AGENTS[name as AgentName]();
    event = parseEvent(await Promise.race([text(input), deadline]));
    if (isGuarded(agent, event, flags.guarded)) return { code: 0 };
    return await Promise.race([answer(hookOptions(name!, flags), agent, event), deadline]);
  } catch (error) {
    return event && agent?.events.after.includes(event.name) ? withhold(agent, event, error) : deny(error);
  } finally {
    clearTimeout(timer);
  }
}

async function answer(options: HookOptions, agent: Agent, event: HookEvent): Promise<HookReply> {
  if (agent.events.after.includes(event.name))
    return { code: 0, stdout: await completeCall(options, agent, event) };
  if (event.name !== agent.events.before)
    throw new Error(`${options.agent} has no tool event named ${event.name}`);
  const denial = await decideCall(options, agent, event);
  // An allow prints nothing, so that the agent's own prompts still apply.
  return denial === undefined ? { code: 0 } : { code: 2, stderr: denial };
}

/** `mcp__a__b__c` may belong to the server `a__b`, so it is not passed over for `a`. */
function isGuarded(agent: Agent, event: HookEvent, guarded: string[] = []): boolean {
  const tool = agent.mcpTool(event);
  return tool !== undefined && guarded.includes(tool.server) && !/^_|__/.test(tool.name);
}

function deny(error: unknown): HookReply {
  const reason =
    error instanceof UnclearCall ? "(invalid_arguments):" : "(unavailable): Octroi's hook failed, because";
  return { code: 2, stderr: `Denied ${reason} ${messageOf(error)}.` };
}

function withhold(agent: Agent, event: HookEvent, error: unknown): HookReply {
  const note =
    error instanceof Withheld
      ? error.message
      : `The call did run, but its result is withheld because it could not be screened: ${messageOf(error)}.`;
  return agent.withhold ? { code: 0, stdout: agent.withhold(event, note) } : { code: 2, stderr: note };
}
