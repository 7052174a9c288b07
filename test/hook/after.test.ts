// The events after a call, against the real service.
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TOKENS } from "../screen/support.js";
import { freePort } from "../support/ports.js";
import { startHookService } from "./events.js";

const { service, away, eventOf, hook, recordsOf } = await startHookService();
afterAll(() => service.stop());

const [secret, mask] = [TOKENS.github_token(), "[REDACTED:github_token]"];
const withheld = expect.stringMatching(/^The call did run, but its result is withheld/);
const output = (stdout) => ({ stdout, stderr: "", interrupted: false });
const updated = (stdout) => ({ hookEventName: "PostToolUse", updatedToolOutput: output(stdout) });
const modified = (text) => ({ modifiedResult: { resultType: "success", textResultForLlm: text } });
const blocked = { decision: "block", reason: expect.stringContaining(`\nkey ${mask}`) };
const stopped = { code: 0, stdout: expect.objectContaining({ continue: false }) };

const ENDINGS = {
  "claude-code": (text) => ({ hook_event_name: "PostToolUse", tool_response: output(text) }),
  codex: (text) => ({ hook_event_name: "PostToolUse", tool_response: text }),
  gemini: (text) => ({
    hook_event_name: "AfterTool",
    tool_response: { llmContent: text, returnDisplay: text },
  }),
  copilot: (text) => ({ toolResult: { resultType: "success", textResultForLlm: text } }),
  "vs-code": (text) => ENDINGS.codex(text),
};
const end = (agent, event, text, ...flags) => hook(agent, { ...event, ...ENDINGS[agent](text) }, ...flags);

async function allowed(agent, tool = "Bash", more) {
  const event = eventOf(agent, tool, { command: "ls" }, more);
  expect((await hook(agent, event)).code).toBe(0);
  return event;
}

test.each([
  ["claude-code", "Bash", { hookSpecificOutput: updated(`key ${mask}`) }],
  ["codex", "Bash", blocked],
  ["gemini", "run_shell_command", blocked],
  ["copilot", "bash", modified(`key ${mask}`)],
])("%s: completes each of two like calls, and replaces only a secret", async (agent, tool, reply) => {
  const first = await allowed(agent, tool);
  const second = await allowed(agent, tool, { session_id: first.session_id, sessionId: first.sessionId });
  expect(await end(agent, first, "plain")).toEqual({ code: 0 });
  expect(await end(agent, second, `key ${secret}`)).toEqual({ code: 0, stdout: reply });
  expect(await recordsOf(first)).toMatchObject(Array(2).fill({ outcome: { status: "ok" } }));
  // This one has no decision left.
  expect(await end(agent, second, `key ${secret}`)).toEqual({ code: 0, stdout: reply });
});

test("cursor: replaces an MCP tool's output, and refuses a file that holds a secret", async () => {
  const more = { hook_event_name: "beforeMCPExecution", mcp_server_name: "tickets", tool_use_id: undefined };
  const event = eventOf("cursor", "show", '{"id":"7"}', more);
  await hook("cursor", event);
  const ended = {
    hook_event_name: "postToolUse",
    tool_name: "MCP:show",
    tool_input: { id: "7" },
    tool_use_id: "1",
  };
  expect((await hook("cursor", { ...event, ...ended, tool_output: secret })).stdout).toEqual({
    updated_mcp_tool_output: { content: [{ type: "text", text: mask }] },
  });
  expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "ok" } }]);

  const read = (content) =>
    hook("cursor", eventOf("cursor", undefined, undefined, { hook_event_name: "beforeReadFile", content }));
  expect([await read("plain"), await read(secret)].map(({ stdout }) => stdout.permission)).toEqual([
    "allow",
    "deny",
  ]);
});

test.each([
  ["codex", "Bash", { code: 2, stderr: withheld }],
  ["copilot", "bash", { code: 0, stdout: modified(withheld) }],
  [
    "claude-code",
    "Bash",
    { code: 0, stdout: { hookSpecificOutput: updated(""), decision: "block", reason: withheld } },
  ],
])("%s: a result that can't be screened is withheld", async (agent, tool, reply) => {
  expect(await end(agent, eventOf(agent, tool, { command: "ls" }), secret, "--url", away)).toEqual(reply);
});

describe("when the service is away", () => {
  test("for a moment, the model still gets its result", async () => {
    const event = await allowed("codex");
    const port = await freePort();
    const reply = end("codex", event, `key ${secret}`, "--url", `http://127.0.0.1:${port}`);
    await sleep(300);
    const relay = createServer((socket) => {
      const upstream = connect(new URL(service.url).port, "127.0.0.1");
      for (const one of [socket, upstream]) one.on("error", () => {}).unref();
      socket.pipe(upstream).pipe(socket);
    });
    await once(relay.listen(port, "127.0.0.1").unref(), "listening");
    expect(await reply).toEqual({ code: 0, stdout: blocked });
    expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "ok" } }]);
    relay.close();
  });

  test("for longer, the next event sends the outcome, whose result was never on disk", async () => {
    const event = await allowed("codex");
    expect(await end("codex", event, secret, "--url", away)).toEqual({ code: 2, stderr: withheld });
    const folder = join(process.env.XDG_STATE_HOME, "octroi/outcomes");
    const kept = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    expect(kept).toEqual([expect.not.stringContaining(secret)]);

    await allowed("gemini", "run_shell_command");
    expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "ok" } }]);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("a result that the agent can't replace", () => {
  const fail = (event, error, ...flags) =>
    hook("claude-code", { ...event, hook_event_name: "PostToolUseFailure", error }, ...flags);
  const proceed = ({ session_id: session, agent_id: agent }, name, more, ...flags) =>
    hook("claude-code", { session_id: session, agent_id: agent, hook_event_name: name, ...more }, ...flags);

  test("is recorded, and stops nothing if it is clean", async () => {
    const event = await allowed("claude-code");
    expect(await fail(event, "Exit code 1")).toEqual({ code: 0 });
    expect(await proceed(event, "PostToolBatch", {}, "--token-file", "/missing")).toEqual({ code: 0 });
    expect(await recordsOf(event)).toMatchObject([{ outcome: { status: "error" } }]);
  });

  test("stops the conversation until the person lifts that", async () => {
    const event = await allowed("claude-code");
    await fail(event, `Exit code 1\n${secret}`);
    for (const name of ["PostToolBatch", "PreCompact"]) expect(await proceed(event, name)).toEqual(stopped);
    const { stopReason } = (await proceed(event, "UserPromptSubmit", { prompt: "Go on" })).stdout;
    rmSync(/delete (\S+)\.$/.exec(stopReason)[1], { recursive: true });
    expect(await proceed(event, "UserPromptSubmit", { prompt: "Go on" })).toEqual({ code: 0 });
  });

  test("stops only the subagent that made the call", async () => {
    const event = await allowed("claude-code", "Bash", { agent_id: "a1" });
    await fail(event, secret);
    expect(await proceed(event, "PostToolBatch")).toEqual(stopped);
    expect(await proceed({ session_id: event.session_id }, "PostToolBatch")).toEqual({ code: 0 });
  });

  test.each([
    ["goes on if it is clean", "Exit code 1", { code: 0 }],
    ["stays stopped if it is not", secret, stopped],
  ])("is screened once the service is back, and %s", async (_, error, reply) => {
    const event = eventOf("claude-code", "Bash", { command: "ls" });
    await fail(event, error, "--url", away);
    expect(await proceed(event, "PostToolBatch", {}, "--url", away)).toEqual(stopped);
    expect(await proceed(event, "UserPromptSubmit", { prompt: "Go on" })).toEqual(reply);
  });

  test("stops VS Code, which would show the model both", async () => {
    const event = await allowed("vs-code", "run_in_terminal");
    expect(await end("vs-code", event, secret)).toEqual(stopped);
  });

  test("is not passed on from a monitored command", async () => {
    const notice = (line) => ({
      prompt: `<task-notification>\n<event>${line}</event>\n</task-notification>`,
    });
    const event = eventOf("claude-code", "Monitor", {});
    expect(await proceed(event, "UserPromptSubmit", notice("ready"))).toEqual({ code: 0 });
    expect((await proceed(event, "UserPromptSubmit", notice(secret))).stdout.decision).toBe("block");
  });
});
