import type { JsonObject } from "../../typescript/src/enforce/index.js";
import type { HookEvent } from "../event.js";

/** A call to one of the tools that the profile `coding-agent` lists for the server `agent`. Paths are absolute. */
export type AgentCall =
  | { name: "shell"; arguments: { command: string; cwd: string } }
  | { name: "read"; arguments: { path: string } }
  | { name: "write"; arguments: { path: string; content: string } }
  | { name: "edit"; arguments: { paths: string[]; changes: string[] } }
  | { name: "search" | "list"; arguments: { paths: string[]; pattern?: string } }
  | { name: "fetch"; arguments: { urls: string[] } }
  | { name: "web_search"; arguments: { query: string } };

export const AGENT_TOOLS = ["shell", "read", "write", "edit", "search", "list", "fetch", "web_search"];

export interface McpTool {
  server: string;
  name: string;
}

export interface Agent {
  events: { before: string; after: string[] };
  /** Its built-in tools, by its own names for them. */
  tools: Record<string, (input: JsonObject, cwd: string) => AgentCall>;
  mcpTool(event: HookEvent): McpTool | undefined;
  /** How the call ended, and what the model is about to read. */
  outcome(event: HookEvent): { status: "ok" | "error"; result: unknown };
  /** The reply that gives the model `result` instead. */
  replace(event: HookEvent, result: unknown): JsonObject;
  /** The reply that hides the result, for an agent in which exit code 2 does not. */
  withhold?(event: HookEvent, note: string): JsonObject;
}

/** Reads `mcp__server__tool`. */
export function mcpToolByName({ tool }: HookEvent): McpTool | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  return server && name ? { server, name } : undefined;
}

/** The model reads the reason in place of the result. */
export function blockWith(_: HookEvent, result: unknown): JsonObject {
  const text = typeof result === "string" ? result : JSON.stringify(result);
  return { decision: "block", reason: `The call did run. This is its result, after screening:\n${text}` };
}
