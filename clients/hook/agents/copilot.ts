// Copilot CLI and VS Code read the same hook files. They differ in their tools, and in the replies that they take.
import { existsSync } from "node:fs";
import { isObject, type JsonObject } from "../../typescript/src/enforce/index.js";
import { type HookEvent, UnclearCall } from "../event.js";
import { absolutePath, globFolders } from "../paths.js";
import { type Agent, askPerson, type McpCall, textOf } from "./agent.js";
import * as calls from "./calls.js";
import type { ToolInput } from "./input.js";

/** What the CLI calls its tools when it runs the hooks in Claude Code's settings. */
const CLAUDE_NAMES = new Map(
  Object.entries({
    ...{ Bash: "bash", Read: "view", Write: "create", Edit: "edit", Grep: "grep", Glob: "glob" },
    ...{ WebFetch: "web_fetch", WebSearch: "web_search", Agent: "task", AskUserQuestion: "ask_user" },
  }),
);

const grep = (input: ToolInput) =>
  calls.search(foldersOf(input), input.text("pattern"), calls.ripgrep(input, foldersOf(input)));

const CLI_TOOLS: calls.Tools = {
  bash: (input) => calls.shell(input.text("command"), input.cwd),
  view: (input) => calls.read(input.path("path")),
  create: (input) => calls.write(input.path("path"), input.text("file_text")),
  edit: (input) =>
    calls.edit([input.path("path")], [input.text("old_str"), input.optionalText("new_str") ?? ""]),
  apply_patch: (input) => calls.applyPatch(input.text("input"), input.cwd),
  grep,
  rg: grep,
  glob: (input) => calls.glob(input.text("pattern"), foldersOf(input)),
  web_fetch: (input) => calls.fetchUrls([input.text("url")]),
  web_search: (input) => calls.webSearch(input.text("query")),
  session_store_sql: (input) => (input.peek("source") === "local" ? undefined : calls.remoteAgent()),
};

const readFile = (input: ToolInput) => calls.read(input.path("filePath"));
const changeOf = (input: ToolInput) => [input.text("oldString"), input.text("newString")];

const VS_CODE_TOOLS: calls.Tools = {
  run_in_terminal: (input) => calls.lastingShell(input.text("command"), input.cwd),
  read_file: readFile,
  view_image: readFile,
  copilot_getNotebookSummary: readFile,
  read_notebook_cell_output: readFile,
  create_file: (input) => calls.write(input.path("filePath"), input.text("content")),
  create_directory: (input) => calls.edit([input.path("dirPath")], []),
  replace_string_in_file: (input) => calls.edit([input.path("filePath")], changeOf(input)),
  multi_replace_string_in_file(input) {
    const edits = input.objects("replacements");
    // The paths are also passed on, since they say which change goes to which file.
    const paths = edits.map((one) => absolutePath(one.peek("filePath") ?? "", input.cwd));
    return calls.edit(paths, edits.flatMap(changeOf));
  },
  insert_edit_into_file: (input) => calls.edit([input.path("filePath")], [input.text("code")]),
  edit_notebook_file: (input) => calls.edit([input.path("filePath")], input.texts("newCode")),
  list_dir: (input) => calls.list(input.folder("path")),
  file_search: (input) => calls.glob(input.text("query"), [input.cwd]),
  grep_search(input) {
    const include = input.peek("includePattern") ?? "";
    // A pattern may also name a folder, and so all that is in it.
    const glob = include && (calls.endingOf(include) ?? "*");
    const ignores = input.fields.includeIgnoredFiles
      ? ["--no-ignore"]
      : ["--no-ignore-parent", "--no-ignore-global"];
    const rg = calls.reader("rg", ["--hidden", ...ignores, `--glob=${glob}`], []);
    return calls.search([input.cwd, ...globFolders(include || "*", input.cwd)], input.text("query"), rg);
  },
  semantic_search: (input) => calls.search([input.cwd], input.text("query")),
  get_changed_files: (input) => {
    const folder = input.folder("repositoryPath");
    return calls.search([folder], undefined, calls.reader("git diff", ["--untracked"], [], folder));
  },
  fetch_webpage: (input) => calls.fetchUrls(input.texts("urls")),
};

export const copilot: Agent = {
  events: {
    before: ["PreToolUse"],
    after: ["PostToolUse", "PostToolUseFailure"],
    proceed: ["UserPromptSubmit"],
    start: "SessionStart",
  },
  rename,
  tools: { ...CLI_TOOLS, ...VS_CODE_TOOLS },
  inert: [
    ...["description", "explanation", "goal", "initial_wait", "timeout", 'mode="sync"', "isBackground=false"],
    ...["view_range", "forceReadLargeFiles", "startLine", "endLine", "maxResults"],
    ...["output_mode", "head_limit", "-A", "-B", "-C", "-n"],
  ],
  mcpCall,
  // This is for the CLI. VS Code reads standard error.
  deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
  // In the CLI, a yes to the hook's question overrides `--deny-tool`.
  ask: (event) => (isVsCode(event) ? askPerson : undefined),
  outcome({ name, raw }) {
    if (name === "PostToolUseFailure") return { status: "error", result: raw.error };
    const result = isObject(raw.tool_result) ? raw.tool_result : {};
    return {
      status: "ok",
      result: raw.tool_response ?? result.textResultForLlm ?? result.text_result_for_llm,
    };
  },
  replace,
  withhold: replace,
  canStop: isVsCode,
};

/** Only VS Code gives a call an id. */
function isVsCode({ callId }: HookEvent): boolean {
  return callId !== undefined;
}

function rename(raw: JsonObject): JsonObject {
  const { hookEventName, sessionId, toolName, toolArgs, toolResult } = raw;
  const named = raw.tool_name ?? toolName;
  const given = raw.tool_input ?? toolArgs;
  // A patch comes as plain text, and older versions send all arguments as JSON text.
  const isPatch = typeof given === "string" && !given.trimStart().startsWith("{");
  const tool = isPatch && named === "Edit" ? "apply_patch" : (CLAUDE_NAMES.get(named as string) ?? named);
  return {
    hook_event_name: hookEventName ?? unnamedEvent(raw),
    session_id: sessionId,
    tool_result: toolResult,
    ...raw,
    tool_name: tool,
    tool_input: isPatch ? { input: given } : typeof given === "string" ? JSON.parse(given) : given,
  };
}

/** The CLI's own events carry no name. */
function unnamedEvent(raw: JsonObject): string | undefined {
  if ("toolResult" in raw) return "PostToolUse";
  if ("toolName" in raw) return "error" in raw ? "PostToolUseFailure" : "PreToolUse";
  if ("prompt" in raw) return "UserPromptSubmit";
  return "source" in raw ? "SessionStart" : undefined;
}

/** Neither marks where the server's name ends, so only a listed tool can be told. */
function mcpCall(event: HookEvent): McpCall | undefined {
  const { tool } = event;
  const inVsCode = /^mcp_(.+?)_(.+)$/s.exec(tool);
  const [, server, name] = inVsCode ?? /^(.+?)-(.+)$/s.exec(tool) ?? [];
  const spell = inVsCode
    ? (one: string, its: string) => `mcp_${one.toLowerCase()}_${its}`.replace(/[^\w-]/g, "_")
    : (one: string, its: string) => `${one}-${its}`.replace(/[^\w-]/g, "-");
  if (!server || !name) return undefined;
  return { server, name, isGuess: true, spells: (one, its) => spell(one, its) === tool };
}

/** VS Code would give the model the result along with its replacement. The CLI takes none for a failed call. */
function replace({ raw }: HookEvent, result: unknown): JsonObject | undefined {
  if (!isObject(raw.tool_result)) return undefined;
  return { modifiedResult: { resultType: "success", textResultForLlm: textOf(result) } };
}

function foldersOf(input: ToolInput): string[] {
  const texts = [...input.texts("paths"), ...input.texts("path")];
  return (texts.length > 0 ? texts : ["."]).map((text) => {
    const path = absolutePath(text, input.cwd);
    // The CLI would split it into several paths.
    if (/[\s,;]/.test(text) && !existsSync(path))
      throw new UnclearCall(`there is no ${path}; give several paths as a list`);
    return path;
  });
}
