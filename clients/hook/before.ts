// The event before a call: decide it, and allow it only if it will run as it was decided.
import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { mayHoldIgnoreRules } from "../common/ignore-files.js";
import {
  authorize,
  type DecideRequest,
  type Decision,
  explainDenial,
  type JsonObject,
  release,
  type Resolution,
  resolvePaths,
} from "../typescript/src/enforce/index.js";
import type { Agent, McpCall, Reply } from "./agents/agent.js";
import { type AgentCall, MAPPED_NAMES } from "./agents/calls.js";
import { ToolInput } from "./agents/input.js";
import { type HookEvent, UnclearCall } from "./event.js";
import { asListed, isGuarded } from "./mcp.js";
import type { HookOptions } from "./options.js";
import { homeFolder, isWithin, realFolder, repositoryOf } from "./paths.js";
import { rememberCall } from "./pending.js";
import { assertKeepsTrackedFiles, sandboxOf, withCure } from "./sandbox/call.js";
import { finder } from "./search/find.js";

export async function decideCall(options: HookOptions, agent: Agent, event: HookEvent): Promise<Reply> {
  const allow: Reply = { code: 0, stdout: agent.allow?.(event) };
  const spelled = agent.mcpCall(event);
  const mcp = spelled && (await asListed(options, spelled, event));
  if (isGuarded(mcp, options.guarded)) return allow;
  const mapped = mcp ? undefined : mapTool(agent, event);
  const request = requestFor(options, event, mcp, mapped);
  const { command, cwd } = (mapped?.name === "shell" ? mapped.arguments : {}) as Record<string, string>;
  if (cwd) assertKeepsTrackedFiles(options.agent, command!, cwd);
  const { sandbox, cure } = cwd ? await sandboxOf(options.agent, event, cwd) : {};
  const ask = agent.ask?.(event);
  request.environment = { ...request.environment, sandbox, canConfirm: ask && true };

  let resolution: Resolution = { resolved: {}, failures: {} };
  async function refresh(): Promise<DecideRequest> {
    const { paths } = await options.client.listPaths(request);
    // An MCP server may be on another machine, where this disk can't say what `..` leads to.
    const local = paths.filter(({ path }) => mapped || !path.split("/").includes(".."));
    resolution = await resolvePaths(local, mapped && finder(mapped.readers));
    // The command may write an ignore file through a link, which its text does not show.
    if (Object.values(resolution.resolved).flat().some(mayHoldIgnoreRules))
      resolution = await resolvePaths(local);
    return { ...request, environment: { ...request.environment, resolved: resolution.resolved } };
  }

  const decision = await authorize(options, request, { refresh });
  const question = decision.confirm ? ask?.(withCure(questionOf(decision), decision, cure)) : undefined;
  if (!decision.allow && !question)
    return deny(agent, withCure(explain(decision, resolution, mapped), decision, cure));
  try {
    const sent = request.action.arguments!;
    if (!mapped) assertUnchanged(sent, decision.arguments ?? sent);
    rememberCall(event, decision.decisionId);
  } catch (error) {
    await release(options, decision);
    throw error;
  }
  return question ? { code: 0, stdout: question } : allow;
}

function questionOf({ reasons }: Decision): string {
  return ["Octroi:", ...reasons.map(({ message }) => message)].join(" ");
}

export function deny(agent: Agent | undefined, reason: string): Reply {
  return { code: 2, stderr: reason, stdout: agent?.deny?.(reason) };
}

/** Each field that the mapping doesn't read goes into `options`, so that an approval covers no other call. */
function mapTool({ tools, inert }: Agent, { tool, input: fields, cwd }: HookEvent): AgentCall | undefined {
  const input = new ToolInput(fields, cwd);
  const call = Object.hasOwn(tools, tool) ? tools[tool]!(input) : undefined;
  const options = input.unread(inert);
  return call && options ? { ...call, arguments: { ...call.arguments, options } } : call;
}

/** A built-in tool is mapped onto the server `agent`. Any other call is sent as it is. */
function requestFor(
  options: HookOptions,
  event: HookEvent,
  mcp?: McpCall,
  mapped?: AgentCall,
): DecideRequest {
  const { tool, input, session } = event;
  if (mcp ? mcp.server === "agent" : !mapped && MAPPED_NAMES.includes(tool))
    throw new UnclearCall(`${tool} has a name that is reserved for the agent's built-in tools`);

  const cwd = mapped && (mapped.name === "shell" ? (mapped.arguments.cwd as string) : realFolder(event.cwd));
  return {
    subject: options.subject,
    action: mapped
      ? { name: mapped.name, arguments: mapped.arguments }
      : { name: mcp?.name ?? tool, method: mcp?.method, arguments: mcp?.arguments ?? input },
    environment: {
      server: mcp?.server ?? "agent",
      session,
      cwd,
      home: homeFolder(),
      properties: { agent: options.agent, tool, repository: cwd && repositoryOf(cwd) },
    },
  };
}

/** The tool gets the model's arguments, so the policy must have seen those very values. */
function assertUnchanged(sent: JsonObject, decided: JsonObject): void {
  const changes = Object.keys({ ...sent, ...decided })
    .filter((name) => !isDeepStrictEqual(sent[name], decided[name]))
    // A value that the manifest filled in may be a secret, so it is not shown.
    .map((name) => {
      if (decided[name] === undefined) return `without ${name}`;
      const isText = [sent[name] ?? null].flat().every((value) => typeof value === "string");
      return isText ? `with ${name} as ${JSON.stringify(decided[name])}` : `with ${name} given in full`;
    });
  if (changes.length > 0) throw new UnclearCall(`call it again ${changes.join(", and ")}`);
}

function explain(decision: Decision, { resolved, failures }: Resolution, mapped?: AgentCall): string {
  const { code, message } = decision.reasons[0]!;
  if (decision.approval?.status === "pending")
    return `${explainDenial(decision)} Try the same call again once it is approved.`;
  // The person at this machine needs the cause, such as a wrong address.
  if (code === "unavailable") return `${explainDenial(decision)} Cause: ${message}`;
  if (code === "invalid_arguments" && message.includes("options") && mapped?.arguments.options)
    return `${explainDenial(decision)} The options are ${Object.keys(mapped.arguments.options).join(", ")}.`;
  const notes = [
    ...Object.entries(failures).map(([path, cause]) => `${path} can't be resolved: ${cause}.`),
    ...Object.entries(resolved).flatMap(([path, [other]]) => {
      if (!other || message.includes(relative(path, other))) return [];
      return isWithin(other, path) ? `It would reach ${relative(path, other)}.` : `${path} reaches ${other}.`;
    }),
  ];
  return [explainDenial(decision), ...notes.slice(0, 3)].join(" ");
}
