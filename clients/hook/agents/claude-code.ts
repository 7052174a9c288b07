import { isObject, type JsonObject } from "../../typescript/src/enforce/index.js";
import { type HookEvent, optionalText, requiredText, UnclearCall } from "../event.js";
import { absolutePath, globFolders, realFolder } from "../paths.js";
import { type Agent, type AgentCall, mcpToolByName } from "./agent.js";

const fileOf = (input: JsonObject, cwd: string, field = "file_path") =>
  absolutePath(requiredText(input, field), cwd);
const folderOf = (input: JsonObject, cwd: string) => absolutePath(optionalText(input, "path") ?? ".", cwd);

function edit(path: string, edits: unknown): AgentCall {
  if (!Array.isArray(edits) || !edits.every(isObject)) throw new UnclearCall("edits must be a list of edits");
  const changes = edits.flatMap((one) => [requiredText(one, "old_string"), requiredText(one, "new_string")]);
  return { name: "edit", arguments: { paths: [path], changes } };
}

export const claudeCode: Agent = {
  events: { before: "PreToolUse", after: ["PostToolUse", "PostToolUseFailure"] },
  tools: {
    Bash(input, cwd) {
      const command = requiredText(input, "command");
      return { name: "shell", arguments: { command, cwd: realFolder(cwd, command) } };
    },
    Read: (input, cwd) => ({ name: "read", arguments: { path: fileOf(input, cwd) } }),
    Write: (input, cwd) => ({
      name: "write",
      arguments: { path: fileOf(input, cwd), content: requiredText(input, "content") },
    }),
    Edit: (input, cwd) => edit(fileOf(input, cwd), [input]),
    MultiEdit: (input, cwd) => edit(fileOf(input, cwd), input.edits),
    NotebookEdit: (input, cwd) => ({
      name: "edit",
      arguments: {
        paths: [fileOf(input, cwd, "notebook_path")],
        changes: [optionalText(input, "new_source") ?? ""],
      },
    }),
    // Its `glob` only filters the files below the folder.
    Grep: (input, cwd) => ({
      name: "search",
      arguments: { paths: [folderOf(input, cwd)], pattern: requiredText(input, "pattern") },
    }),
    Glob(input, cwd) {
      const pattern = requiredText(input, "pattern");
      return { name: "list", arguments: { paths: globFolders(pattern, folderOf(input, cwd)), pattern } };
    },
    LS: (input, cwd) => ({ name: "list", arguments: { paths: [folderOf(input, cwd)] } }),
    WebFetch: (input) => ({ name: "fetch", arguments: { urls: [requiredText(input, "url")] } }),
    WebSearch: (input) => ({ name: "web_search", arguments: { query: requiredText(input, "query") } }),
  },
  mcpTool: mcpToolByName,
  outcome: ({ name, raw }) =>
    name === "PostToolUse"
      ? { status: "ok", result: raw.tool_response }
      : { status: "error", result: raw.error },
  replace,
  withhold: (event, note) => ({
    ...replace(event, blanked(event.raw.tool_response)),
    decision: "block",
    reason: note,
  }),
};

/** A failed call's message can't be replaced. */
function replace({ name }: HookEvent, result: unknown): JsonObject {
  return name === "PostToolUse"
    ? { hookSpecificOutput: { hookEventName: name, updatedToolOutput: result } }
    : {};
}

/** The value without its text. Claude Code ignores a replacement of another shape, so the tags stay. */
function blanked(value: unknown, key?: string): unknown {
  if (typeof value === "string")
    return key && ["type", "mode"].includes(key) && /^[a-z_/]{1,24}$/.test(value) ? value : "";
  if (Array.isArray(value)) return value.map((item) => blanked(item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, blanked(member, name)]));
}
