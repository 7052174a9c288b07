// The event before a call: decide it, and allow it only if it will run as it was decided.
import { isDeepStrictEqual } from "node:util";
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
import { type Agent, AGENT_TOOLS } from "./agents/agent.js";
import { type HookEvent, UnclearCall } from "./event.js";
import type { HookOptions } from "./options.js";
import { homeFolder, realFolder, repositoryOf } from "./paths.js";
import { rememberCall } from "./pending.js";

/** Resolves to the reason for a deny, or to undefined for an allow. */
export async function decideCall(
  options: HookOptions,
  agent: Agent,
  event: HookEvent,
): Promise<string | undefined> {
  const { request, isMapped } = requestFor(options, agent, event);
  let resolution: Resolution = { resolved: {}, failures: {} };
  async function refresh(): Promise<DecideRequest> {
    const { paths } = await options.client.listPaths(request);
    // An MCP server may be on another machine, where this disk can't say what `..` leads to.
    resolution = await resolvePaths(paths.filter(({ path }) => isMapped || !path.split("/").includes("..")));
    return { ...request, environment: { ...request.environment, resolved: resolution.resolved } };
  }

  const decision = await authorize(options, request, { refresh });
  if (!decision.allow) return explain(decision, resolution);
  try {
    if (!isMapped) assertUnchanged(event.input, decision.arguments ?? event.input);
    rememberCall(event, decision.decisionId);
  } catch (error) {
    await release(options, decision);
    throw error;
  }
  return undefined;
}

/** A built-in tool is mapped onto the server `agent`. Any other call is sent as it is. */
function requestFor({ subject, agent: agentName }: HookOptions, agent: Agent, event: HookEvent) {
  const { tool, input, session } = event;
  const mcp = agent.mcpTool(event);
  const mapped = !mcp && Object.hasOwn(agent.tools, tool) ? agent.tools[tool]!(input, event.cwd) : undefined;
  if (mcp ? mcp.server === "agent" : !mapped && AGENT_TOOLS.includes(tool))
    throw new UnclearCall(`${tool} has a name that is reserved for the agent's built-in tools`);

  const cwd = mapped && (mapped.name === "shell" ? mapped.arguments.cwd : realFolder(event.cwd));
  const request: DecideRequest = {
    subject,
    action: mapped ?? { name: mcp?.name ?? tool, arguments: input },
    environment: {
      server: mcp?.server ?? "agent",
      session,
      cwd,
      home: homeFolder(),
      properties: { agent: agentName, tool, repository: cwd && repositoryOf(cwd) },
    },
  };
  return { request, isMapped: mapped !== undefined };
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

function explain(decision: Decision, { resolved, failures }: Resolution): string {
  const { code, message } = decision.reasons[0]!;
  if (decision.approval?.status === "pending")
    return `${explainDenial(decision)} Try the same call again once it is approved.`;
  // The person at this machine needs the cause, such as a refused token.
  if (code === "unavailable") return `${explainDenial(decision)} Cause: ${message}`;
  const notes = [
    ...Object.entries(failures).map(([path, cause]) => `${path} can't be resolved: ${cause}.`),
    ...Object.entries(resolved).flatMap(([path, [other]]) => (other ? [`${path} reaches ${other}.`] : [])),
  ];
  return [explainDenial(decision), ...notes.slice(0, 3)].join(" ");
}
