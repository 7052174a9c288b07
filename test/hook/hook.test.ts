// Events as each agent sends them, against the real service and the shipped profile.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Readable } from "node:stream";
import { runHook } from "../../clients/hook/hook.js";
import { agentSettings } from "../../clients/hook/setup.js";
import { TOKENS } from "../screen/support.js";
import { packBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { cleanEnvironment, octroi, startService } from "../support/service.js";
import { DEVELOPER, makeWorkspace, profileSettings } from "./workspace.js";

const { home, project } = makeWorkspace();
const settings = profileSettings();
const schema = { type: "object", properties: { id: { type: "string" }, file: { type: "string" } } };
const targets = [{ type: "file", from: "/file", optional: true }];
settings.servers.tickets = {
  owner: "support",
  root: project,
  tools: {
    show: { capability: "files.read", kind: "read", schema, targets },
    purge: { capability: "tickets.purge", kind: "destructive", schema },
  },
};
settings.grants.push({
  id: "purge",
  roles: ["developer"],
  capabilities: ["tickets.purge"],
  approval: { roles: ["lead"] },
});

const service = await startService({ bundle: packBundle(settings) });
afterAll(() => service.stop());
const tokenFile = join(tempFolder({ token: `${await service.token("enforcer", DEVELOPER)}\r\n` }), "token");
const FLAGS = ["--url", service.url, "--token-file", tokenFile, "--approval-wait", "0s"];
const away = `http://127.0.0.1:${await freePort()}`;
Object.assign(process.env, { HOME: home, XDG_STATE_HOME: tempFolder() });

function eventOf(agent, tool, input, more) {
  const own =
    agent === "gemini"
      ? { hook_event_name: "BeforeTool" }
      : { hook_event_name: "PreToolUse", tool_use_id: randomUUID() };
  return { ...own, session_id: randomUUID(), cwd: project, tool_name: tool, tool_input: input, ...more };
}
const after = (event, response) => ({
  ...event,
  hook_event_name: event.hook_event_name === "BeforeTool" ? "AfterTool" : "PostToolUse",
  tool_response: response,
});
const hook = (agent, event, ...flags) =>
  runHook([agent, ...FLAGS, ...flags], Readable.from([JSON.stringify(event)]));
const reasonOf = ({ code, stderr, stdout }) =>
  code === 0 && !stdout && !stderr ? "allow" : /^Denied \((\w+)\)/.exec(stderr)[1];
const patch = (...lines) => ({ command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

async function recordsOf({ session_id: session }) {
  const { decisions } = await service.ok("GET", `/v1/decisions?session=${session}`);
  return Promise.all(decisions.map(({ decisionId }) => service.record(decisionId)));
}

const CALLS = {
  "claude-code": [
    ["allow", "Bash", { command: "cat src/a.txt | wc -l", description: "Count" }],
    ["allow", "Bash", { command: "cat config/../src/a.txt" }],
    ["allow", "Bash", { command: "wc -l src/a*.txt && grep -rn plain src" }],
    ["too_sensitive", "Bash", { command: "cat .env" }],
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
  const [, id] = /Approval (\S+) is pending.* Try the same call again/.exec(
    (await hook("codex", event)).stderr,
  );
  const token = await service.token("approver", { subject: { id: "u-2", roles: ["lead"] } });
  await service.ok("POST", `/v1/approvals/${id}/approve`, { token, body: {} });
  expect(reasonOf(await hook("codex", event))).toBe("allow");
});

describe("the event after a call", () => {
  const [secret, mask] = [TOKENS.github_token(), "[REDACTED:github_token]"];
  const blocked = { decision: "block", reason: expect.stringContaining(`\nkey ${mask}`) };
  const output = (stdout) => ({ stdout, stderr: "", interrupted: false });
  const updated = (stdout) => ({ hookEventName: "PostToolUse", updatedToolOutput: output(stdout) });

  test.each([
    ["claude-code", "Bash", output, { hookSpecificOutput: updated(`key ${mask}`) }],
    ["codex", "Bash", (text) => text, blocked],
    ["gemini", "run_shell_command", (text) => ({ llmContent: text, returnDisplay: text }), blocked],
  ])(
    "%s: completes each of two like calls, and replaces only a secret",
    async (agent, tool, response, reply) => {
      const first = eventOf(agent, tool, { command: "ls" });
      const second = eventOf(agent, tool, { command: "ls" }, { session_id: first.session_id });
      for (const event of [first, second]) await hook(agent, event);
      expect(await hook(agent, after(first, response("plain")))).toEqual({ code: 0 });
      expect(await hook(agent, after(second, response(`key ${secret}`)))).toEqual({ code: 0, stdout: reply });
      expect(await recordsOf(first)).toMatchObject(Array(2).fill({ outcome: { status: "ok" } }));
      // This one has no decision left.
      expect(await hook(agent, after(second, response(`key ${secret}`)))).toEqual({ code: 0, stdout: reply });
    },
  );

  test("a failed call is recorded as one", async () => {
    const event = eventOf("claude-code", "Bash", { command: "ls" });
    await hook("claude-code", event);
    await hook("claude-code", { ...event, hook_event_name: "PostToolUseFailure", error: "Exit code 1" });
    expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "error" } }]);
  });

  test("a result that can't be screened is withheld", async () => {
    const event = eventOf("codex", "Bash", { command: "ls" });
    await hook("codex", event);
    const withheld = expect.stringMatching(/^The call did run, but its result is withheld/);
    expect(await hook("codex", after(event, secret), "--url", away)).toEqual({ code: 2, stderr: withheld });
    expect((await hook("claude-code", after(event, output(secret)), "--url", away)).stdout).toEqual({
      hookSpecificOutput: updated(""),
      decision: "block",
      reason: withheld,
    });
  });
});

describe("it fails closed", () => {
  const event = eventOf("codex", "Bash", { command: "ls" });

  test.each([
    ["no service", event, ["--url", away], "ECONNREFUSED"],
    ["a refused token", event, ["--token-file", join(project, "src/a.txt")], "token"],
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
    const { text } = agentSettings("claude-code", { words: ["/no such folder's/node"], managed: true });
    const { allowManagedHooksOnly, hooks } = JSON.parse(text);
    const [{ command, onFailure }] = hooks.PreToolUse[0].hooks;
    expect([allowManagedHooksOnly, onFailure]).toEqual([true, "block"]);
    expect(run(command, "ls")).toMatchObject({ status: 2, stderr: expect.stringContaining("could not run") });
  });
});
