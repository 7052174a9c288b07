import type { JsonObject } from "../../typescript/src/enforce/index.js";
import type { HookEvent } from "../event.js";
import type { Tools } from "./calls.js";

/** The hook's answer to an event. */
export interface Reply {
  code: 0 | 2;
  stdout?: JsonObject;
  stderr?: string;
}

/** An MCP call, under the names that the event gives it. */
export interface McpCall {
  server: string;
  name: string;
  method?: string;
  arguments?: JsonObject;
  /** The event doesn't show where the server's name ends. */
  isGuess?: boolean;
  /** For an agent that alters names: whether it would spell this listed tool as the event does. */
  spells?: (server: string, name: string) => boolean;
}

export interface Agent {
  events: {
    before: string[];
    after: string[];
    /** Those at which the agent can be stopped before the model reads on. */
    proceed?: string[];
    /** For an agent that also runs the hooks in Claude Code's settings: the first event of a session. */
    start?: string;
  };
  /** Gives the event's fields the names that `readEvent` takes. */
  rename?(raw: JsonObject): JsonObject;
  tools: Tools;
  /**
   * Fields that only describe a call, say how long to wait for it, or choose how much of its result to show. With
   * `=value`, a default. Every other field of a mapped tool is passed on.
   */
  inert: string[];
  mcpCall(event: HookEvent): McpCall | undefined;
  /** Whether a later event decides this call. */
  decidesLater?(event: HookEvent): boolean;
  /** What to print when the hook has no objection. Most agents take silence, and then apply their own rules. */
  allow?(event: HookEvent): JsonObject;
  /** What to print beside exit code 2, so that the model reads the reason and nothing else. */
  deny?(reason: string): JsonObject;
  /** The reply that asks the person. There is none where asking could hang, or override the agent's own deny. */
  ask?(event: HookEvent): ((question: string) => JsonObject) | undefined;
  /** How the call ended, and what the model is about to read. */
  outcome(event: HookEvent): { status: "ok" | "error"; result: unknown };
  /** The reply that gives the model `result` instead. There is none where the agent takes no replacement. */
  replace(event: HookEvent, result: unknown): JsonObject | undefined;
  /** The reply that hides the result, for an agent in which exit code 2 does not. */
  withhold?(event: HookEvent, note: string): JsonObject | undefined;
  /** Whether a result that can't be replaced can still be kept from the model, by stopping the conversation. */
  canStop?(event: HookEvent): boolean;
}

/** Reads `mcp__server__tool`, in which the agent has put `_` for each of the `altered` characters. */
export function mcpCallByName(tool: string, altered: RegExp): McpCall | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/s.exec(tool) ?? [];
  const spells = (...names: string[]) => `mcp__${names.join("__").replace(altered, "_")}` === tool;
  return server && name ? { server, name, spells } : undefined;
}

/** A built-in tool that reads a resource of an MCP server. */
export function resourceCall({ server, uri }: JsonObject): McpCall | undefined {
  if (typeof server !== "string" || typeof uri !== "string") return undefined;
  return { server, name: uri, method: "resources/read", arguments: {} };
}

export function permission(decision: "deny" | "ask", reason: string): JsonObject {
  const fields = { permissionDecision: decision, permissionDecisionReason: reason };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } };
}

export function askPerson(question: string): JsonObject {
  return permission("ask", question);
}

export function textOf(result: unknown): string {
  return typeof result === "string" ? result : JSON.stringify(result);
}

/** The model reads the reason in place of the result. */
export function blockWith(_: HookEvent, result: unknown): JsonObject {
  const reason = `The call did run. This is its result, after screening:\n${textOf(result)}`;
  return { decision: "block", reason };
}
