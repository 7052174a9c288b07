import { isObject, type JsonObject } from "../../typescript/src/enforce/index.js";
import { eventText, type HookEvent } from "../event.js";
import { type Agent, askPerson, mcpCallByName, type McpCall, permission, resourceCall } from "./agent.js";
import * as calls from "./calls.js";
import type { ToolInput } from "./input.js";

const ALTERED = /[^\w-]/g;
/** Any other name may be that of another session, here or in the cloud. */
const OWN_AGENT = /^(?:main|a[\da-f]{16})$/;

const changeOf = (input: ToolInput) => [input.text("old_string"), input.text("new_string")];
const subagent = ({ fields }: ToolInput) => (fields.isolation === "remote" ? calls.remoteAgent() : undefined);

export const claudeCode: Agent = {
  events: {
    before: ["PreToolUse"],
    after: ["PostToolUse", "PostToolUseFailure"],
    proceed: ["PostToolBatch", "UserPromptSubmit", "PreCompact"],
  },
  tools: {
    Bash: (input) => calls.shell(input.text("command"), input.cwd),
    Monitor(input) {
      const { ws, command } = input.fields;
      if (command || !isObject(ws)) return calls.shell(input.text("command"), input.cwd);
      return calls.fetchUrls([eventText(ws, "url").replace(/^ws/, "http")]);
    },
    Read: (input) => calls.read(input.path("file_path")),
    Write: (input) => calls.write(input.path("file_path"), input.text("content")),
    Edit: (input) => calls.edit([input.path("file_path")], changeOf(input)),
    MultiEdit: (input) => calls.edit([input.path("file_path")], input.objects("edits").flatMap(changeOf)),
    NotebookEdit: (input) =>
      calls.edit([input.path("notebook_path")], [input.optionalText("new_source") ?? ""]),
    Grep(input) {
      const folder = input.folder("path");
      const globs = (input.peek("glob") ?? "")
        .split(/\s+/)
        .flatMap((glob) => (glob.includes("{") && glob.includes("}") ? glob : glob.split(",")));
      return calls.search([folder], input.text("pattern"), { ...calls.ripgrep(input, [], globs), folder });
    },
    Glob: (input) => calls.glob(input.text("pattern"), [input.folder("path")]),
    LS: (input) => calls.list(input.folder("path")),
    WebFetch(input) {
      // The prompt goes to the model that sums the page up, and not to the site.
      input.optionalText("prompt");
      return calls.fetchUrls([input.text("url")]);
    },
    WebSearch: (input) => calls.webSearch(input.text("query")),
    Agent: subagent,
    Task: subagent,
    SendMessage: (input) => (OWN_AGENT.test(input.peek("to") ?? "") ? undefined : calls.remoteAgent()),
  },
  inert: [
    ...["description", "timeout", "timeout_ms", "replace_all=false", "run_in_background=false"],
    ...["offset", "limit", "pages", "allow_large"],
    ...["output_mode", "head_limit", "context", "-A", "-B", "-C", "-n", "-o"],
  ],
  mcpCall,
  deny: (reason) => permission("deny", reason),
  // Its own deny rules come first. With nobody there, a question could wait for ever, or be answered by a program.
  ask: ({ raw }) =>
    process.env.CLAUDE_CODE_SESSION_ATTENDED === "0" || raw.permission_mode === "dontAsk"
      ? undefined
      : askPerson,
  outcome: ({ name, raw }) =>
    name === "PostToolUse"
      ? { status: "ok", result: raw.tool_response }
      : { status: "error", result: raw.error },
  replace,
  withhold(event, note) {
    const reply = replace(event, blanked(event.raw.tool_response));
    return reply && { ...reply, decision: "block", reason: note };
  },
  canStop: () => true,
};

function mcpCall({ tool, input, raw: { mcp_server: named } }: HookEvent): McpCall | undefined {
  if (tool === "ReadMcpResourceTool") return resourceCall(input);
  const call = mcpCallByName(tool, ALTERED);
  // Newer versions also give the server's name as it is.
  const server = isObject(named) ? named.name : undefined;
  if (!call || typeof server !== "string") return call;
  const prefix = `mcp__${server.replace(ALTERED, "_")}__`;
  if (!tool.startsWith(prefix)) return call;
  const name = tool.slice(prefix.length);
  return { server, name, spells: (one, its) => one === server && its.replace(ALTERED, "_") === name };
}

/** A failed call's message can't be replaced. */
function replace({ name }: HookEvent, result: unknown): JsonObject | undefined {
  if (name !== "PostToolUse") return undefined;
  return { hookSpecificOutput: { hookEventName: name, updatedToolOutput: result } };
}

/** The value without its text. Claude Code ignores a replacement of another shape, so the tags stay. */
function blanked(value: unknown, key?: string): unknown {
  if (typeof value === "string")
    return key && ["type", "mode"].includes(key) && /^[a-z_/]{1,24}$/.test(value) ? value : "";
  if (Array.isArray(value)) return value.map((item) => blanked(item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, blanked(member, name)]));
}
