// Events as each agent sends them, against the real service and the shipped profile.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Readable } from "node:stream";
import { runHook } from "../../clients/hook/hook.js";
import { shellCommand } from "../../clients/hook/setup/plan.js";
import { cleanEnvironment, octroi } from "../support/service.js";
import { reasonOf, startHookService } from "./events.js";

const { service, home, project, tokenFile, away, eventOf, hook, recordsOf } = await startHookService();
afterAll(() => service.stop());
const patch = (...lines) => ({ command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

const approver = await service.token("approver", { subject: { id: "u-2", roles: ["lead"] } });
function approve({ stderr }) {
  const [, id] = /Approval (\S+) is pending.* Try the same call again/.exec(stderr);
  return service.ok("POST", `/v1/approvals/${id}/approve`, { token: approver, body: {} });
}

const CALLS = {
  "claude-code": [
    ["allow", "Bash", { command: "cat src/a.txt | wc -l", description: "Count" }],
    ["allow", "Bash", { command: "cat config/../src/a.txt" }],
    ["allow", "Bash", { command: "wc -l src/a*.txt && grep -rn plain src" }],
    ["too_sensitive", "Bash", { command: "cat .env" }],
    ["too_sensitive", "Bash", { command: "cat ./*v" }],
    ["allow", "Bash", { command: "cat src/*v" }],
    ["command_denied", "Bash", { command: "diff -N src config" }],
    ["too_sensitive", "Bash", { command: "grep -r A config" }],
    ["too_sensitive", "Bash", { command: "git diff" }, { cwd: join(project, "src") }],
    ["command_denied", "Bash", { command: "cat src/link/a" }],
    ["command_denied", "Bash", { command: "cat src/l*k/a" }],
    ["command_denied", "Bash", { command: "cd src/link && cat a" }],
    ["command_denied", "Bash", { command: "cat src/link/../a.txt" }],
    ["command_denied", "Bash", { command: "echo x > src/link/new" }],
    ["allow", "Read", { file_path: join(project, "src/a.txt") }],
    ["no_grant", "Read", { file_path: "src/link/a" }],
    ["invalid_arguments", "Read", { file_path: "src/link/../a.txt" }],
    ["invalid_arguments", "Read", { file_path: "~/projects/app/src/a.txt" }],
    ["invalid_arguments", "Read", {}],
    ["allow", "Write", { file_path: "src/new/b.txt", content: "" }],
    ["no_grant", "Write", { file_path: ".claude/settings.json", content: "{}" }],
    ["no_grant", "Edit", { file_path: ".git/HEAD", old_string: "a", new_string: "b" }],
    ["allow", "Grep", { pattern: "x", path: "src" }],
    ["too_sensitive", "Grep", { pattern: "x" }],
    ["allow", "Glob", { pattern: "**/*.{ts,js}" }],
    ["no_grant", "Glob", { pattern: "/etc/*" }],
    ["no_grant", "Glob", { pattern: "{src,/etc}/*" }],
    ["no_grant", "Glob", { pattern: "../../*" }],
    ["invalid_arguments", "Glob", { pattern: "*/{.,x}{.,y}/*" }],
    ["allow", "WebFetch", { url: "https://nodejs.org", prompt: "Summarize" }],
    ["destination_denied", "WebFetch", { url: "https://out.example/", prompt: "Summarize" }],
    ["allow", "TodoWrite", { todos: [{ content: "Test" }] }],
    ["unknown_tool", "constructor", {}],
    ["invalid_arguments", "read", { path: join(project, "src/a.txt") }],
    ["allow", "mcp__tickets__show", { id: "7" }],
    ["no_grant", "mcp__tickets__show", { file: join(project, "src/link/a") }],
    ["unknown_tool", "mcp__other__show", {}],
    ["invalid_arguments", "mcp__agent__TodoWrite", {}],
    ["too_sensitive", "Monitor", { command: "tail -f .env", description: "Watch" }],
    ["allow", "Skill", { skill: "review" }],
    ["allow", "TaskOutput", { task_id: "b1", block: true }],
  ],
  codex: [
    ["allow", "Bash", { command: "ls" }],
    ["command_denied", "Bash", { command: "cat a" }, { cwd: join(project, "src/link") }],
    ["invalid_arguments", "Bash", { command: "cd .''. && ls" }, { cwd: join(project, "src/link") }],
    ["allow", "apply_patch", patch("*** Add File: src/b.txt", "+*** Add File: .env")],
    ["no_grant", "apply_patch", patch("*** Add File: src/b.txt", "+b", " \u0085*** Delete File: .git/HEAD")],
    ["no_grant", "apply_patch", patch("*** Update File: src/a.txt\r", "*** Move to: .codex/config.toml\r")],
    ["invalid_arguments", "apply_patch", patch()],
    ["no_grant", "view_image", { path: "/etc/logo.png" }],
    ["allow", "multi_agent_v1wait_agent", { targets: ["a"] }],
  ],
  gemini: [
    ["allow", "run_shell_command", { command: "cat a.txt", dir_path: "src" }],
    ["command_denied", "run_shell_command", { command: "cat a", dir_path: "src/link" }],
    ["too_sensitive", "read_file", { file_path: ".env" }],
    ["invalid_arguments", "read_file", { file_path: ".%65nv" }],
    ["invalid_arguments", "read_file", { file_path: "@.env" }],
    ["allow", "replace", { file_path: "src/a.txt", old_string: "plain", new_string: "b" }],
    ["invalid_arguments", "replace", { file_path: "HEAD", old_string: "a", new_string: "b" }],
    ["too_sensitive", "grep_search", { pattern: "x", dir_path: null }],
    ["too_sensitive", "grep_search", { pattern: "x", dir_path: "src", include_pattern: "../*" }],
    ["no_grant", "list_directory", { dir_path: "/etc" }],
    ["allow", "web_fetch", { prompt: "Read https://nodejs.org/api/ for me" }],
    ["destination_denied", "web_fetch", { prompt: "Compare https://nodejs.org/ with https://out.example/" }],
    ["destination_denied", "web_fetch", { prompt: "https://nodejs.org/", url: "https://out.example/" }],
    [
      "allow",
      "mcp_tickets_show",
      { id: "7" },
      { mcp_context: { server_name: "tickets", tool_name: "show" } },
    ],
    ["too_sensitive", "read_many_files", { include: ["src/a.txt", "config/deep/.env"] }],
  ],
  copilot: [
    ["allow", "bash", { command: "ls", description: "List", mode: "async" }],
    ["too_sensitive", "bash", JSON.stringify({ command: "cat .env" })],
    ["too_sensitive", "view", { path: ".env" }],
    ["allow", "create", { path: "src/b.txt", file_text: "b" }],
    ["no_grant", "edit", { path: ".git/HEAD", old_str: "a", new_str: "b" }],
    ["allow", "apply_patch", patch("*** Add File: src/b.txt", "+b").command],
    ["no_grant", "apply_patch", patch("*** Delete File: .git/HEAD").command],
    ["no_grant", "grep", { pattern: "x", paths: ["src/a.txt", "../../outside"] }],
    ["no_grant", "rg", { pattern: "x", paths: [], path: "../../outside" }],
    ["invalid_arguments", "grep", { pattern: "x", paths: "src /etc" }],
    ["no_grant", "glob", { pattern: "*", paths: "/etc" }],
    ["allow", "read_bash", { shellId: "0", delay: 1 }],
    ["unknown_tool", "write_bash", { shellId: "0", input: "cat .env" }],
  ],
  "vs-code": [
    ["allow", "run_in_terminal", { command: `cd ${project} && ls`, explanation: "List" }],
    ["allow", "run_in_terminal", { command: "(cd src && ls)" }],
    ["invalid_arguments", "run_in_terminal", { command: "c'd' src && ls" }],
    ["invalid_arguments", "run_in_terminal", { command: "(ls); cd src; (ls)" }],
    ["too_sensitive", "read_file", { filePath: join(project, ".env"), startLine: 1, endLine: 9 }],
    ["allow", "create_file", { filePath: join(project, "src/b.txt"), content: "b" }],
    ["no_grant", "create_directory", { dirPath: join(project, ".git/hooks") }],
    [
      "no_grant",
      "multi_replace_string_in_file",
      {
        replacements: ["src/a.txt", ".git/HEAD"].map((filePath) => ({
          filePath,
          oldString: "a",
          newString: "b",
        })),
      },
    ],
    ["no_grant", "apply_patch", { input: patch("*** Delete File: .git/HEAD").command }],
    ["no_grant", "file_search", { query: "/etc/*" }],
    ["allow", "fetch_webpage", { urls: ["https://nodejs.org/"], query: "fs" }],
    ["unknown_tool", "run_vscode_command", { commandId: "workbench.action.quit" }],
  ],
  cursor: [
    ["allow", "Shell", { command: "ls", cwd: "", timeout: 30_000 }],
    ["too_sensitive", "Shell", { command: "cat settings", working_directory: join(project, "src") }],
    ["too_sensitive", "Read", { file_path: join(project, ".env") }],
    ["invalid_arguments", "Read", { file_path: "src/a.txt", path: ".env" }],
    ["invalid_arguments", "Read", {}],
    ["allow", "Write", { file_path: "src/b.txt", content: "b" }],
    ["no_grant", "Delete", { file_path: ".git/HEAD" }],
    ["no_grant", "Grep", { pattern: "x", file_path: "../../outside" }],
  ],
};

describe.each(Object.keys(CALLS))("%s", (agent) => {
  test.each(CALLS[agent].map(([reason, tool, input, more]) => [reason, tool, input, more]))(
    "%s: %s %j",
    async (reason, tool, input, more) => {
      expect(reasonOf(await hook(agent, eventOf(agent, tool, input, more)))).toBe(reason);
    },
  );
});

test("a denial says where a link leads", async () => {
  const { stderr } = await hook("codex", eventOf("codex", "Bash", { command: "cat src/link/a" }));
  expect(stderr).toContain(`${project}/src/link/a reaches ${home}/outside/a.`);
});

test("an MCP call that the service would change is released, and the model is told what to send", async () => {
  const event = eventOf("codex", "mcp__tickets__show", { file: "src/a.txt" });
  expect((await hook("codex", event)).stderr).toContain(`call it again with file as "${project}/src/a.txt"`);
  expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "not_run" } }]);
});

test("a guarded server is passed over, unless the name could be another server's", async () => {
  const decide = async (tool) =>
    reasonOf(await hook("codex", eventOf("codex", tool, {}), "--guarded", "wiki"));
  expect([await decide("mcp__wiki__edit"), await decide("mcp__wiki__x__edit")]).toEqual([
    "allow",
    "unknown_tool",
  ]);
});

test("a call that needs approval names it, and runs when it is tried again", async () => {
  const event = eventOf("codex", "mcp__tickets__purge", { id: "7" });
  await approve(await hook("codex", event));
  expect(reasonOf(await hook("codex", event))).toBe("allow");
});

describe("a grant with confirm", () => {
  const input = { command: "uptime" };

  test.each([
    ["claude-code", "Bash"],
    ["vs-code", "run_in_terminal"],
  ])("makes %s ask, and the call's outcome is recorded", async (agent, tool) => {
    const event = eventOf(agent, tool, input);
    const question = {
      permissionDecision: "ask",
      permissionDecisionReason: expect.stringMatching(/^Octroi: \w/),
    };
    expect(await hook(agent, event)).toMatchObject({ code: 0, stdout: { hookSpecificOutput: question } });
    await hook(agent, { ...event, hook_event_name: "PostToolUse", tool_response: "up" });
    expect(await recordsOf(event)).toMatchObject([{ allow: false, outcome: { status: "ok" } }]);
  });

  test.each([
    ["codex", "Bash", {}],
    ["gemini", "run_shell_command", {}],
    ["copilot", "bash", {}],
    ["cursor", "Shell", {}],
    ["claude-code", "Bash", { permission_mode: "dontAsk" }],
  ])("covers nothing in %s %s %j", async (agent, tool, more) => {
    expect((await hook(agent, eventOf(agent, tool, input, more))).code).toBe(2);
  });

  test("covers nothing in Claude Code with nobody there", async () => {
    process.env.CLAUDE_CODE_SESSION_ATTENDED = "0";
    const { code } = await hook("claude-code", eventOf("claude-code", "Bash", input));
    process.env.CLAUDE_CODE_SESSION_ATTENDED = "1";
    expect(code).toBe(2);
  });
});

describe("a field that changes what a call does", () => {
  const file = join(home, "reviewed/a");
  const change = { file_path: file, old_string: "a", new_string: "b" };
  const cell = { notebook_path: file, new_source: "", cell_id: "1", edit_mode: "insert" };

  test.each([
    ["claude-code", "Edit", { ...change, replace_all: false }, { replace_all: true }],
    [
      "claude-code",
      "MultiEdit",
      { file_path: file, edits: [change] },
      { edits: [{ ...change, replace_all: true }] },
    ],
    ["claude-code", "NotebookEdit", cell, { cell_id: "2" }],
    ["claude-code", "NotebookEdit", { ...cell, cell_id: "3" }, { edit_mode: "delete" }],
    ["claude-code", "Write", { file_path: file, content: "" }, { a_new_field: false }],
    ["gemini", "replace", change, { allow_multiple: true }],
    [
      "vs-code",
      "edit_notebook_file",
      { filePath: file, cellId: "1", editType: "insert" },
      { editType: "delete" },
    ],
  ])("%s: an approval of %s is spent on no other call (%#)", async (agent, tool, input, other) => {
    const decide = (more) => hook(agent, eventOf(agent, tool, { ...input, ...more }));
    await approve(await decide());
    expect(reasonOf(await decide(other))).toBe("approval_required");
    expect(reasonOf(await decide({ description: "Try again" }))).toBe("allow");
  });

  test("is on record, and one that only shapes the output is not", async () => {
    const input = {
      pattern: "x",
      path: "src/a.txt",
      glob: "*.txt",
      "-i": true,
      output_mode: "content",
      type: null,
    };
    const event = eventOf("claude-code", "Grep", input);
    await hook("claude-code", event);
    const [record] = await recordsOf(event);
    expect(record.arguments.options).toEqual({ glob: "*.txt", "-i": true });
  });
});

describe("the tool on record", () => {
  const mcpContext = { mcp_context: { server_name: "my-wiki", tool_name: "get.page" } };
  const cursorMcp = { hook_event_name: "beforeMCPExecution", mcp_server_name: "my-wiki" };

  test.each(
    [
      ["claude-code", "mcp__my-wiki__get_page", { id: "7" }],
      ["claude-code", "mcp__my-wiki__get_page", { id: "7" }, { mcp_server: { name: "my-wiki" } }],
      ["codex", "mcp__my_wiki__get_page", { id: "7" }],
      ["gemini", "mcp_my-wiki_get.page", { id: "7", wait_for_previous: true }, mcpContext],
      ["copilot", "my-wiki-get-page", { id: "7" }],
      ["vs-code", "mcp_my-wiki_get_page", { id: "7" }],
      ["cursor", "get.page", '{"id":"7"}', cursorMcp],
    ].map(([agent, tool, input, more]) => [agent, tool, input, more]),
  )("%s: %s is the listed one, and is passed over if that is guarded", async (agent, tool, input, more) => {
    const event = eventOf(agent, tool, input, more);
    expect(reasonOf(await hook(agent, event, "--guarded", "my"))).toBe("allow");
    expect(reasonOf(await hook(agent, event, "--guarded", "my-wiki"))).toBe("allow");
    expect(await recordsOf(event)).toMatchObject([
      { server: "my-wiki", tool: "get.page", arguments: { id: "7" } },
    ]);
  });

  test.each([
    ["invalid_arguments", "codex", "mcp__my_wiki__list_all"],
    ["allow", "claude-code", "mcp__my-wiki__list-all"],
    ["unknown_tool", "claude-code", "mcp__my_wiki__get_page"],
    ["unknown_tool", "copilot", "my-wiki-other"],
  ])("is %s for %s's %s, which is like another", async (reason, agent, tool) => {
    expect(reasonOf(await hook(agent, eventOf(agent, tool, {}), "--guarded", "my"))).toBe(reason);
  });

  test.each([
    ["Agent", "claude-code", "Agent", { prompt: "Look", isolation: "worktree" }],
    ["remote_agent", "claude-code", "Agent", { prompt: "Look", isolation: "remote" }],
    ["SendMessage", "claude-code", "SendMessage", { to: "a66005aa0a624845e", message: "Go on" }],
    ["remote_agent", "claude-code", "SendMessage", { to: "worker", message: "Go on" }],
    ["fetch", "claude-code", "Monitor", { ws: { url: "wss://out.example/" } }],
    ["invoke_agent", "gemini", "invoke_agent", { agent_name: "generalist", prompt: "Look" }],
    ["remote_agent", "gemini", "invoke_agent", { agent_name: "support", prompt: "Look" }],
    ["wiki://home", "codex", "read_mcp_resource", { server: "my-wiki", uri: "wiki://home" }],
  ])("is %s for %s's %s %j", async (name, agent, tool, input) => {
    const event = eventOf(agent, tool, input);
    await hook(agent, event);
    expect(await recordsOf(event)).toMatchObject([{ tool: name }]);
  });
});

test.each([
  ["claude-code", "Read", ({ hookSpecificOutput }) => hookSpecificOutput.permissionDecisionReason],
  ["copilot", "view", ({ permissionDecisionReason }) => permissionDecisionReason],
  ["cursor", "Read", ({ user_message: message }) => message],
])("%s gets a deny's reason where it shows nothing else", async (agent, tool, shown) => {
  const { code, stdout } = await hook(agent, eventOf(agent, tool, { file_path: ".env", path: ".env" }));
  expect([code, shown(stdout)]).toEqual([2, expect.stringMatching(/^Denied \(too_sensitive\)/)]);
});

describe("an agent that also runs Claude Code's hook", () => {
  const claudeForm = { hook_event_name: "PreToolUse", timestamp: "2026-01-01T00:00:00Z" };
  const READS = [
    ["copilot", (path) => ({ ...claudeForm, cwd: project, tool_name: "Read", tool_input: { path } })],
    ["vs-code", (filePath) => eventOf("vs-code", "read_file", { filePath })],
    ["cursor", (path) => eventOf("cursor", "Read", { file_path: path })],
  ];
  const inSession = (event, id) => ({
    ...event,
    [event.cursor_version ? "conversation_id" : "session_id"]: id,
  });

  test.each(READS)("%s is decided as itself", async (agent, read) => {
    const [allowed, denied] = ["src/a.txt", ".env"].map((path) => inSession(read(path), `alone-${agent}`));
    expect(reasonOf(await hook("claude-code", allowed))).toBe("allow");
    expect(reasonOf(await hook("claude-code", denied))).toBe("too_sensitive");
    const properties = { agent: agent === "cursor" ? "cursor" : "copilot" };
    expect(await recordsOf(allowed)).toMatchObject(
      Array(2).fill({ request: { environment: { properties } } }),
    );
  });

  test.each(READS)("%s is decided once if its own hook runs too", async (agent, read) => {
    const event = inSession(read(".env"), `both-${agent}`);
    await hook(agent, { ...event, hook_event_name: agent === "cursor" ? "sessionStart" : "SessionStart" });
    expect(reasonOf(await hook("claude-code", event))).toBe("allow");
    expect(reasonOf(await hook(agent, event))).toBe("too_sensitive");
    expect(await recordsOf(event)).toHaveLength(1);
  });

  test("Cursor's MCP calls need its own hook, since only that is told the server", async () => {
    const event = eventOf("cursor", "MCP:show", {});
    expect((await hook("claude-code", event)).stderr).toContain("octroi hook setup cursor --write");
    expect(reasonOf(await hook("cursor", event))).toBe("allow");
    expect(await recordsOf(event)).toEqual([]);
  });
});

describe("it fails closed", () => {
  const event = eventOf("codex", "Bash", { command: "ls" });

  test.each([
    ["no service", event, ["--url", away], "ECONNREFUSED"],
    ["a refused token", event, ["--token-file", join(project, "src/a.txt")], "Denied (invalid_token)"],
    ["an unknown flag", event, ["--verbose"], "--verbose"],
    ["another event", { ...event, hook_event_name: "BeforeTool" }, [], "no tool event named BeforeTool"],
    ["no input", { ...event, tool_input: null }, [], "no tool_input"],
    ["no object", [], [], "not an object"],
  ])("with %s", async (_, sent, flags, cause) => {
    expect(await hook("codex", sent, ...flags)).toEqual({ code: 2, stderr: expect.stringContaining(cause) });
  });

  test("before the agent's time-out, if the event never comes", async () => {
    const { jest } = import.meta;
    jest.useFakeTimers();
    const reply = runHook(["codex"], new Readable({ read() {} }));
    await jest.advanceTimersByTimeAsync(59_000);
    jest.useRealTimers();
    expect(await reply).toEqual({ code: 2, stderr: expect.stringContaining("more than 50 s") });
  });

  test("as a process with no token", async () => {
    const ended = await octroi(["hook", "codex"], { input: JSON.stringify(event) });
    expect(ended).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("OCTROI_TOKEN") });
  });
});

describe("the command in an agent's settings", () => {
  function run(command, input) {
    const env = { ...cleanEnvironment(), OCTROI_URL: away, NODE_OPTIONS: "--require=missing" };
    const event = JSON.stringify(eventOf("gemini", "run_shell_command", { command: input }));
    const { status, stdout, stderr } = spawnSync("sh", ["-c", command], {
      env,
      input: event,
      encoding: "utf8",
    });
    return { status, stdout, stderr };
  }

  test("allows in silence and denies with 2, whatever the agent's environment says", async () => {
    const { stdout } = await service.cli(["hook", "setup", "gemini", "--token-file", tokenFile]);
    const [{ command, timeout }] = JSON.parse(stdout).hooks.BeforeTool[0].hooks;
    expect(timeout).toBe(60_000);
    expect(run(command, "ls")).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(run(command, "cat .env")).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/^Denied \(too_sensitive\).*\n$/),
    });
  });

  test("denies if Octroi is gone", () => {
    const command = shellCommand(["/no such folder's/node"]);
    expect(run(command, "ls")).toMatchObject({ status: 2, stderr: expect.stringContaining("could not run") });
  });
});
