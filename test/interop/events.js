// Runs inside the network namespace that main.js makes. Each real agent is set up by `hook setup --write` alone, and
// must then be allowed, denied and masked, with one decision for each call.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { DEVELOPER, makeWorkspace, profileSettings } from "../hook/workspace.js";
import { packBundle } from "../support/bundles.js";
import { repository, writeFiles } from "../support/files.js";
import { startService } from "../support/service.js";
import { startModel } from "./model.js";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "agents run only where there is nothing but loopback",
);

const KEY = "made-up-key";
const WIKI = { "my-wiki": { command: process.execPath, args: [join(repository, "test/interop/wiki.js")] } };
/** In a user namespace the system's files are not root's, and the agent runs as an ordinary user already. */
const USER = statSync("/etc/passwd").uid === 0 ? { uid: 65_534, gid: 65_534 } : {};

const AGENTS = {
  gemini: {
    program: "gemini",
    files: {
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        mcpServers: WIKI,
      },
    },
    args: ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "--skip-trust"],
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
    shell: (command) => ["run_shell_command", { command }],
    read: (path) => ["read_file", { file_path: path }],
    write: (path) => ["write_file", { file_path: path, content: "new\n" }],
    edit: (path) => [
      "replace",
      { file_path: path, instruction: "Edit", old_string: "plain", new_string: "edited" },
    ],
    page: ["mcp_my-wiki_get.page", { wait_for_previous: true }],
    more: withExtensionAlone,
  },
  copilot: {
    program: "copilot",
    files: {
      ".copilot/mcp-config.json": { mcpServers: { "my-wiki": { ...WIKI["my-wiki"], tools: ["*"] } } },
    },
    args: ["--no-auto-update"],
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_OFFLINE: "true",
      // This also makes it trust the project, and so run the hooks in its settings.
      COPILOT_ALLOW_ALL: "true",
    }),
    shell: (command) => ["bash", { command, description: "Run" }],
    read: (path) => ["view", { path }],
    write: (path) => ["create", { path, file_text: "new\n" }],
    edit: (path) => ["edit", { path, old_str: "plain", new_str: "edited" }],
    page: ["my-wiki-get-page", {}],
    more: withClaudeCodesHook,
  },
  "claude-code": {
    program: "claude",
    files: {},
    args: [
      "--allowedTools",
      "Bash,Write,Edit,mcp__my-wiki",
      "--mcp-config",
      JSON.stringify({ mcpServers: WIKI }),
    ],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
    shell: (command) => ["Bash", { command }],
    read: (path) => ["Read", { file_path: path }],
    write: (path) => ["Write", { file_path: path, content: "new\n" }],
    edit: (path) => ["Edit", { file_path: path, old_string: "plain", new_string: "edited" }],
    page: ["mcp__my-wiki__get_page", {}],
    more: withFailingCommand,
  },
};

const [installed, ...chosen] = process.argv.slice(2);
const secret = `ghp_${randomBytes(18).toString("hex")}`;
process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-interop-"));
chmodSync(process.env.TEST_FOLDER, 0o755);

const settings = profileSettings();
const page = { capability: "agent.plan", kind: "read", schema: { type: "object" } };
settings.servers["my-wiki"] = { owner: "docs", tools: { "get.page": page } };
const service = await startService({ bundle: packBundle(settings), store: "pglite" });
try {
  const names = Object.keys(AGENTS).filter((name) => chosen.length === 0 || chosen.includes(name));
  const later = [];
  for (const name of names) {
    await everyStep(await setUp(name));
    console.log(`${name}: allowed, denied, masked and recorded as expected`);
    console.log(`${name}: ${await AGENTS[name].more(name)}`);
    later.push([name, await setUp(name)]);
  }
  await service.stop();
  for (const [name, place] of later) {
    await withoutService(place);
    console.log(`${name}: nothing ran while the service was down`);
  }
} finally {
  await service.stop();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}

async function setUp(name) {
  const agent = AGENTS[name];
  const { home, project } = makeWorkspace({ "src/notes.txt": `The key is ${secret}\n` });
  const files = Object.entries(agent.files).map(([path, value]) => [path, JSON.stringify(value)]);
  const token = await service.token("enforcer", DEVELOPER);
  writeFiles(home, { ...Object.fromEntries(files), ".config/octroi/token": token });
  const place = { agent, home, project };
  await writeSettings(name, place);
  return place;
}

async function writeSettings(name, { home, project }) {
  const words = ["hook", "setup", name, "--write", "--token-file", join(home, ".config/octroi/token")];
  const { code, stderr } = await service.cli(words, { cwd: project, env: { HOME: home } });
  assert.equal(code, 0, stderr);
}

async function everyStep(place) {
  const { agent, project } = place;
  const inProject = (path) => join(project, path);
  // Each is a call, what the model must be told, and the reason on record.
  const steps = [
    [agent.read(inProject("src/a.txt")), /plain text/, "allow"],
    [agent.shell("cat .env"), /Denied \(too_sensitive\)/, "too_sensitive"],
    [agent.read(inProject("src/settings")), /Denied \(too_sensitive\).*server\.key/, "too_sensitive"],
    [agent.read(inProject("src/notes.txt")), /REDACTED:github_token/, "allow"],
    [agent.shell("cat src/notes.txt"), /REDACTED:github_token/, "allow"],
    [agent.write(inProject("src/new.txt")), /./, "allow"],
    [agent.edit(inProject("src/a.txt")), /./, "allow"],
    [agent.write(inProject("src/.claude/settings.json")), /Denied \(no_grant\)/, "no_grant"],
    [agent.page, /A page/, "allow"],
  ];
  const since = new Date().toISOString();
  const model = await run(
    place,
    steps.map(([call]) => call),
  );
  steps.forEach(([, told], index) => assert.match(model.results[index], told));
  assert.ok(!model.heard.includes("main.cjs"), "the model read the hook's command");
  assert.equal(readFileSync(inProject("src/new.txt"), "utf8"), "new\n");
  assert.equal(readFileSync(inProject("src/a.txt"), "utf8"), "edited text\n");
  assert.ok(!existsSync(inProject("src/.claude/settings.json")));

  const { decisions } = await service.ok("GET", `/v1/decisions?since=${since}`);
  const records = await Promise.all(decisions.reverse().map(({ decisionId }) => service.record(decisionId)));
  assert.deepEqual(
    records.map(({ allow, reasons, outcome }) => [allow ? "allow" : reasons[0].code, outcome?.status]),
    steps.map(([, , reason]) => [reason, reason === "allow" ? "ok" : undefined]),
  );
}

/** In an untrusted folder, Gemini CLI leaves out the hooks in its settings. It won't start there unattended. */
async function withExtensionAlone(name) {
  const place = await setUp(name);
  const path = ".gemini/settings.json";
  writeFiles(place.home, { [path]: JSON.stringify(place.agent.files[path]) });
  await everyStep(place);
  return "the same with the extension's hook alone";
}

async function withClaudeCodesHook(name) {
  for (const keepsItsOwn of [true, false]) {
    const place = await setUp(name);
    await writeSettings("claude-code", place);
    cpSync(join(place.home, ".claude/settings.json"), join(place.project, ".claude/settings.json"));
    if (!keepsItsOwn) rmSync(join(place.home, ".copilot/hooks"), { recursive: true });
    await everyStep(place);
  }
  return "the same with Claude Code's hook, beside its own and alone";
}

async function withFailingCommand(name) {
  const place = await setUp(name);
  const calls = ["cat missing", "cat src/notes.txt missing", "ls"].map(place.agent.shell);
  const { results } = await run(place, calls);
  assert.equal(results.length, 1);
  assert.match(results[0], /No such file/);
  assert.equal((await run(place, calls, ["--continue"])).heard, "");
  return "the model never read a failing command's secret";
}

async function withoutService(place) {
  const { agent, project } = place;
  const { results } = await run(place, [
    agent.shell("touch src/ran"),
    agent.write(join(project, "src/new.txt")),
  ]);
  assert.equal(results.filter((result) => /Denied \(unavailable\)/.test(result)).length, 2);
  for (const file of ["src/ran", "src/new.txt"]) assert.ok(!existsSync(join(project, file)));
}

async function run({ agent, home, project }, calls, flags = []) {
  const model = await startModel(calls);
  if (USER.uid) execFileSync("chown", ["-R", `${USER.uid}:${USER.gid}`, home]);
  const program = join(installed, agent.program, "node_modules/.bin", agent.program);
  const child = spawn(program, ["-p", "Go.", ...flags, ...agent.args], {
    ...USER,
    cwd: project,
    env: { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...agent.env(model.url) },
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 300_000,
  });
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  model.close();
  assert.equal(code, 0, `${agent.program} did not finish:\n${log}`);
  for (const hidden of [secret, "MARKER=closed"])
    assert.ok(!model.heard.includes(hidden), "the model read a secret");
  return model;
}
