// Which sandbox the hook reports for a command. `npm run interop` shows that the real agents then keep to it.
import { appendFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sandboxOf } from "../../clients/hook/sandbox/call.js";
import { policyMarker } from "../../clients/hook/sandbox/codex.js";
import { trackedClosedFolder } from "../../clients/hook/sandbox/git.js";
import { answerSettingsEvent } from "../../clients/hook/sandbox/start.js";
import { writeFiles } from "../support/files.js";
import { makeMachine, POLICY } from "./machine.js";

const CLAUDE = ".claude/settings.json";
const LOCAL = "projects/app/.claude/settings.local.json";

/** Sets the agent up, lets `before` change the machine, and starts a session. */
async function started(agent, { files, before } = {}) {
  const machine = makeMachine(files);
  machine.setUp(agent, POLICY);
  before?.(machine);
  const { project } = machine;
  const event = (name, { input = {}, cwd = project, ...raw } = {}) => ({
    name,
    session: "s",
    cwd,
    input,
    raw,
  });
  const send = (name, raw) => answerSettingsEvent(agent, event(name, raw));
  const told = await send("SessionStart", { source: "startup" });
  const call = (more) => sandboxOf(agent, event("PreToolUse", more), more?.cwd ?? project);
  return { ...machine, send, call, told };
}

const write =
  (name, settings) =>
  ({ home }) =>
    writeFiles(home, { [name]: JSON.stringify(settings) });
const edit =
  (name, from, to) =>
  ({ home, read }) =>
    writeFiles(home, { [name]: read(name).replace(from, to) });
const none = (cure) => ({ cure: expect.stringMatching(cure) });

describe("Claude Code", () => {
  test("has the policy's sandbox, with only its own project writable", async () => {
    const { call, project, told } = await started("claude-code");
    expect((await call()).sandbox).toEqual({
      ...POLICY,
      name: "claude-code",
      writable: [project, "{home}/.npm"],
    });
    expect(told.stdout.hookSpecificOutput.additionalContext).toMatch(
      /only when run alone.*: gh, git push\.$/,
    );
    expect(await call({ input: { dangerouslyDisableSandbox: true } })).toEqual(none(/without dangerously/));
  });

  test.each([
    [{ enabled: false }, /sandbox\.enabled/],
    [{ allowUnsandboxedCommands: true }, /sandbox\.allowUnsandboxedCommands/],
    [{ filesystem: { allowRead: ["~/.ssh"] } }, /sandbox\.filesystem\.allowRead/],
    [{ network: { allowAllUnixSockets: true } }, /sandbox\.network\.allowAllUnixSockets/],
    [{ credentials: { envVars: [{ name: "*_KEY", mode: "deny" }] } }, /sandbox\.credentials\.envVars/],
    [{ excludedCommands: ["* --version"] }, /lets "\* --version" out/],
    [{ addedNextYear: true }, /sandbox\.addedNextYear/],
  ])("has none under a project's %j", async (sandbox, cure) => {
    const machine = await started("claude-code");
    write(LOCAL, { sandbox })(machine);
    expect(await machine.call()).toEqual(none(cure));
  });

  test("reports what other settings add, and says where they are", async () => {
    const { call, home } = await started("claude-code", {
      files: {
        [CLAUDE]: JSON.stringify({
          permissions: { allow: ["WebFetch(domain:a.example)", "Edit(//srv/**)"] },
        }),
      },
      before: write(LOCAL, {
        sandbox: { excludedCommands: ["docker:*", "npm run dev*"], filesystem: { allowWrite: ["~/data"] } },
        permissions: { additionalDirectories: ["../lib"] },
      }),
    });
    const { sandbox, cure } = await call();
    expect(sandbox.writable.slice(2)).toEqual(["/srv", join(home, "data"), join(home, "projects/lib")]);
    expect(sandbox.hosts).toEqual(["registry.example.com", "a.example"]);
    expect(sandbox.outside).toEqual(["gh pr view", "git push", "docker", "npm run"]);
    expect(cure).toContain(`${join(home, CLAUDE)} opens a.example`);
  });

  test("has none if it started without one, even after the settings are mended", async () => {
    const { call, send, read } = await started("claude-code", {
      before: edit(CLAUDE, '"enabled": true', '"enabled": false'),
    });
    expect(JSON.parse(read(CLAUDE)).sandbox.enabled).toBe(true);
    await send("ConfigChange");
    expect(await call()).toEqual(none(/^Start Claude Code again/));
    await send("SessionStart", { source: "clear" });
    expect(await call()).toEqual(none(/^Start Claude Code again/));
    await send("SessionStart", { source: "startup" });
    expect((await call()).sandbox).toBeDefined();
  });

  test("has a changed sandbox only once it has loaded the change", async () => {
    const { call, send, setUp } = await started("claude-code");
    setUp("claude-code", { ...POLICY, hosts: [] });
    expect(await call()).toEqual(none(/has not loaded/));
    await send("ConfigChange");
    expect((await call()).sandbox.hosts).toEqual([]);
  });

  test("has none while a secret in its variables is not closed", async () => {
    const { call, send, read } = await started("claude-code");
    Object.assign(process.env, { STRIPE_KEY: "a", DATABASE_URL: "postgres://me:pw@db/app", EDITOR: "vi" });
    expect(await call()).toEqual(none(/STRIPE_KEY/));
    await send("SessionStart", { source: "startup" });
    await send("ConfigChange");
    expect((await call()).sandbox).toBeDefined();
    const names = JSON.parse(read(CLAUDE)).sandbox.credentials.envVars.map(({ name }) => name);
    expect(names.slice(-2)).toEqual(["DATABASE_URL", "STRIPE_KEY"]);
  });

  test("has none in its own worktree once a secret of the first folder has moved", async () => {
    const { call, git, project } = await started("claude-code", {
      files: { "projects/app/api/.env": "A=1" },
    });
    git("worktree", "add", ".claude/worktrees/fix");
    const cwd = join(project, ".claude/worktrees/fix");
    expect((await call({ cwd })).sandbox).toMatchObject({ writable: [project, "{home}/.npm"] });
    renameSync(join(project, "api"), join(project, "moved"));
    expect((await call()).sandbox).toBeDefined();
    expect(await call({ cwd })).toEqual(none(/api\/\.env, which is new or has moved/));
  });

  test.each([
    ["as it was", false, () => {}],
    ["with protected hooks", false, ({ git }) => git("config", "core.hooksPath", ".husky/_")],
    ["with hooks that the agent can write", true, ({ git }) => git("config", "core.hooksPath", "hooks")],
    ["with a planted commondir", true, ({ project }) => writeFiles(project, { ".git/commondir": "../src" })],
    ["with a planted remote", true, ({ project }) => writeFiles(project, { ".git/remotes/a": "URL: b" })],
    ["with a link for FETCH_HEAD", true, ({ project }) => symlinkSync("a", join(project, ".git/FETCH_HEAD"))],
    [
      "with a link among its logs",
      true,
      ({ project }) => symlinkSync("a", join(project, ".git/logs/refs/a")),
    ],
    ["with a nested one", true, ({ git }) => git("init", "src")],
    ["with a bare one inside", true, ({ git }) => git("init", "--bare", "src")],
  ])("a repository %s is untrusted: %s", async (_, expected, change) => {
    const machine = await started("claude-code", { files: { "projects/app/src/a": "" } });
    change(machine);
    const { sandbox } = await machine.call({ cwd: join(machine.project, "src") });
    expect(sandbox.untrustedRepository ?? false).toBe(expected);
  });
});

test("a classified folder is found once git tracks a file in it", () => {
  const { project, git } = makeMachine({ "projects/app/test/a.pem": "", "projects/app/.env.example/a": "" });
  writeFiles(project, { "api/.env.d/a": "" });
  expect(trackedClosedFolder(project, POLICY)).toBeUndefined();
  git("add", "-A");
  expect(trackedClosedFolder(join(project, "test"), POLICY)).toBe(join(project, "api/.env.d"));
});

describe("Codex", () => {
  function turn({ home, project }, { policy = POLICY, approval = "never", writable = [] } = {}) {
    const entry = (access) => (path) => ({ path: { type: "path", path }, access });
    const entries = [entry("read")(policyMarker(policy)), ...[project, ...writable].map(entry("write"))];
    const payload = { approval_policy: approval, permission_profile: { file_system: { entries } } };
    const path = join(home, "transcript.jsonl");
    // The second line is a tool's result that poses as a turn.
    const lines = [
      { type: "turn_context", payload },
      { type: "response_item", payload: { type: "turn_context" } },
    ];
    appendFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    return { transcript_path: path };
  }

  test("has the sandbox of its transcript's last turn, and lets nothing out", async () => {
    const machine = await started("codex");
    const { call, project } = machine;
    const sandbox = { ...POLICY, name: "codex", writable: [project, "{home}/.npm"], outside: [] };
    expect((await call(turn(machine))).sandbox).toEqual(sandbox);
    expect((await call(turn(machine, { writable: ["/srv"] }))).sandbox.writable).toContain("/srv");
    expect(await call(turn(machine, { approval: "on-request" }))).toEqual(none(/Start Codex again/));
    expect(await call(turn(machine, { policy: {} }))).toEqual(none(/Start Codex again/));
  });

  test("keeps the sandbox that it started with when the settings are narrowed", async () => {
    const machine = await started("codex");
    machine.setUp("codex", { ...POLICY, hosts: [] });
    expect(await machine.call(turn(machine))).toMatchObject({
      sandbox: { hosts: POLICY.hosts },
      cure: "Start Codex again.",
    });
  });

  test.each([
    [
      "an added host",
      edit(".codex/config.toml", '"registry', '"a.example" = "allow"\n"registry'),
      /has changed/,
    ],
    ["no proxy", edit(".codex/config.toml", "network_proxy = true", "network_proxy = false"), /was changed/],
    [
      "a project's own mode",
      ({ project }) => writeFiles(project, { ".codex/config.toml": 'sandbox_mode = "danger-full-access"' }),
      /app\/\.codex\/config\.toml changes/,
    ],
  ])("has none with %s", async (_, change, cure) => {
    const machine = await started("codex");
    change(machine);
    expect(await machine.call(turn(machine))).toEqual(none(cure));
  });

  test("has none at the start that finds a new secret in another project, and has one at the next", async () => {
    const before = ({ home }) =>
      writeFiles(home, { "projects/other/.env": "A=1", "projects/app/.env.local": "A=1" });
    const machine = await started("codex", { before });
    expect(await machine.call(turn(machine))).toEqual(none(/other\/\.env, which is new/));
    await machine.send("SessionStart", { source: "startup" });
    expect((await machine.call(turn(machine))).sandbox).toBeDefined();
  });
});
