import type { JsonObject } from "../../typescript/src/enforce/index.js";
import { eventText, type HookEvent, UnclearCall } from "../event.js";
import { absolutePath } from "../paths.js";
import { type Agent, textOf } from "./agent.js";
import * as calls from "./calls.js";
import type { ToolInput } from "./input.js";

const MCP = "MCP:";

/** Cursor's documents don't name these fields, and its versions differ. */
const PATH_FIELDS = ["file_path", "path", "target_file", "target_directory", "cwd", "working_directory"];

const fileOf = (input: ToolInput) => pathOf(input, "");
const folderOf = (input: ToolInput) => pathOf(input, ".");

export const cursor: Agent = {
  events: {
    before: ["preToolUse", "beforeMCPExecution"],
    // Before the model gets a file, `beforeReadFile` shows its content, which is screened as a result is.
    after: ["postToolUse", "postToolUseFailure", "beforeReadFile"],
    start: "sessionStart",
  },
  rename,
  tools: {
    Shell: (input) => calls.lastingShell(input.text("command"), folderOf(input)),
    Read: (input) => calls.read(fileOf(input)),
    // An edit also arrives as a write of the whole file.
    Write: (input) => calls.write(fileOf(input), input.optionalText("content") ?? ""),
    Delete: (input) => calls.edit([fileOf(input)], []),
    Grep: (input) =>
      calls.search([folderOf(input)], input.optionalText("pattern"), calls.ripgrep(input, [folderOf(input)])),
    List: (input) => calls.list(folderOf(input)),
    WebFetch: (input) => calls.fetchUrls([input.text("url")]),
    WebSearch: (input) => calls.webSearch(input.optionalText("search_term") ?? input.text("query")),
  },
  inert: ["description", "explanation", "timeout", "offset", "limit", "output_mode", "head_limit"],
  mcpCall: ({ name, tool, raw }) =>
    name === "beforeMCPExecution"
      ? { server: eventText(raw, "mcp_server_name"), name: tool.slice(MCP.length) }
      : undefined,
  // Only `beforeMCPExecution` names the server.
  decidesLater: ({ name, tool }) => name === "preToolUse" && tool.startsWith(MCP),
  // With `failClosed`, Cursor takes silence for a failure.
  allow: ({ name }) => (/^(?:pre|before)/.test(name) ? { permission: "allow" } : {}),
  deny,
  outcome: ({ name, raw }) =>
    name === "postToolUseFailure"
      ? { status: "error", result: raw.error_message }
      : { status: "ok", result: name === "beforeReadFile" ? raw.content : raw.tool_output },
  replace: (event, result) =>
    event.name === "beforeReadFile"
      ? deny("Denied (too_sensitive): this file holds a secret, which Cursor can't mask.")
      : replaceMcpOutput(event, textOf(result)),
  withhold: (event, note) => (event.name === "beforeReadFile" ? deny(note) : replaceMcpOutput(event, note)),
};

function rename(raw: JsonObject): JsonObject {
  const { hook_event_name: name, tool_name: named = "", tool_input: input = {} } = raw;
  const tool = name === "beforeMCPExecution" ? MCP + eventText(raw, "tool_name") : named || name;
  return {
    ...raw,
    session_id: raw.conversation_id ?? raw.session_id,
    cwd: raw.cwd || [raw.workspace_roots].flat()[0],
    tool_name: tool,
    tool_input: typeof input === "string" ? JSON.parse(input) : input,
    // An MCP call has no id before it runs, so its events are paired by what it asked for.
    tool_use_id: String(tool).startsWith(MCP) ? undefined : raw.tool_use_id,
  };
}

/** Cursor's CLI gives the model the message for the person. */
function deny(reason: string): JsonObject {
  return { permission: "deny", user_message: reason, agent_message: reason };
}

/** No other tool's output can be replaced. */
function replaceMcpOutput({ name, tool }: HookEvent, text: string): JsonObject | undefined {
  if (name !== "postToolUse" || !tool.startsWith(MCP)) return undefined;
  return { updated_mcp_tool_output: { content: [{ type: "text", text }] } };
}

function pathOf(input: ToolInput, otherwise: string): string {
  const [text = otherwise, other] = new Set(PATH_FIELDS.flatMap((field) => input.texts(field)));
  if (other !== undefined) throw new UnclearCall(`give either ${text} or ${other}`);
  return absolutePath(text, input.cwd);
}
