// `hook setup` and `hook status` against the real service and the shipped profile.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { packBundle } from "../support/bundles.js";
import { tempFolder, writeFiles } from "../support/files.js";
import { octroi, startService } from "../support/service.js";
import { DEVELOPER, makeWorkspace, profileSettings } from "./workspace.js";

const service = await startService({ bundle: packBundle(profileSettings()) });
afterAll(() => service.stop());

const { home, project } = makeWorkspace();
writeFiles(home, { token: await service.token("enforcer", DEVELOPER) });
const env = { HOME: home, XDG_CONFIG_HOME: "", XDG_STATE_HOME: "", PATH: `${home}/bin:/usr/bin:/bin` };
const hook = (...words) => octroi(["hook", ...words], { env, cwd: project });
const FLAGS = ["--url", service.url, "--token-file", join(home, "token")];
const CONFIG = join(home, ".codex/config.toml");

/** Runs the command in Codex's settings, as a child of a process that stands for Codex. */
function send(event) {
  const command = JSON.parse(/^command = (.*)$/m.exec(readFileSync(CONFIG, "utf8"))[1]);
  const input = JSON.stringify({ session_id: "s", cwd: project, ...event });
  return execFileSync("sh", ["-c", 'sh -c "$COMMAND" 2>&1; true'], {
    env: { ...env, COMMAND: command },
    input,
  }).toString();
}
const start = () => send({ hook_event_name: "SessionStart", source: "startup" });
const npmTest = () =>
  send({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "npm test" } });

test("without --write it prints the hook and the sandbox, and writes nothing", async () => {
  const { stdout } = await hook("setup", "claude-code", "--managed", ...FLAGS);
  expect(JSON.parse(stdout)).toMatchObject({
    allowManagedHooksOnly: true,
    hooks: { PreToolUse: [{ hooks: [{ onFailure: "block" }] }] },
    sandbox: { enabled: true, allowUnsandboxedCommands: false, network: { allowManagedDomainsOnly: true } },
  });
  expect(await hook("status", "claude-code")).toMatchObject({
    code: 1,
    stdout: "The hook is not set up. Run `octroi hook setup claude-code --write`.\n",
  });
});

test("with --write it needs the service, since the sandbox comes from there", async () => {
  const { code } = await hook("setup", "codex", "--write", ...FLAGS.with(1, "http://127.0.0.1:1"));
  expect([code, existsSync(CONFIG)]).toEqual([1, false]);
});

test("a command runs in the sandbox until the policy changes, and again after the cure", async () => {
  mkdirSync(join(home, "bin"));
  symlinkSync(process.execPath, join(home, "bin/node"));
  expect((await hook("setup", "codex", "--write", ...FLAGS)).stdout).toContain(`Wrote ${CONFIG}`);
  expect(readFileSync(CONFIG, "utf8")).toContain(`NODE_OPTIONS= ${home}/bin/node `);
  expect(npmTest()).toMatch(/^Denied \(no_sandbox\).*start Codex again/);
  const search = { tool_name: "Bash", tool_input: { command: "grep -r A config" } };
  expect(send({ hook_event_name: "PreToolUse", ...search })).toMatch(
    /no_sandbox.*It would reach deep\/\.env/,
  );
  start();
  expect(npmTest()).toBe("");
  expect(await hook("status", "codex")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^In force/),
  });
  expect((await octroi(["hook", "status", "codex"], { env, cwd: "/" })).stdout).toContain(
    `Start in a project: ${home}/projects/*.\n`,
  );

  const settings = profileSettings();
  settings.classification.push({ paths: [tempFolder()], sensitivity: "critical" });
  await service.push(packBundle(settings));
  expect(npmTest()).toMatch(/^Denied \(no_sandbox\).*Run `octroi hook setup codex --write`/);
  expect(await hook("status", "codex")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Not current/),
  });
  await hook("setup", "codex", "--write");
  expect(npmTest()).toMatch(/^Denied \(no_sandbox\).*Start Codex again/);
  start();
  expect(npmTest()).toBe("");

  rmSync(join(home, "bin/node"));
  expect((await hook("status", "codex")).stdout).toContain("bin/node is gone");
});
