// Runs inside the network namespace that main.js makes: the service, a scripted model and each real agent.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { DEVELOPER, makeWorkspace, profileSettings } from "../hook/workspace.js";
import { packBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { AGENTS } from "./agents.js";
import { startModel } from "./model.js";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "agents run only where there is nothing but loopback",
);
const [installed, ...chosen] = process.argv.slice(2);
const secret = `ghp_${randomBytes(18).toString("hex")}`;
process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-interop-"));

const service = await startService({ bundle: packBundle(profileSettings()), store: "pglite" });
try {
  const runs = [];
  for (const name of Object.keys(AGENTS).filter((one) => chosen.length === 0 || chosen.includes(one))) {
    const agent = AGENTS[name];
    const tokenFile = join(tempFolder({ token: await service.token("enforcer", DEVELOPER) }), "token");
    const setup = await service.cli([
      "hook",
      "setup",
      agent.name,
      "--token-file",
      tokenFile,
      ...(agent.setupFlags ?? []),
    ]);
    runs.push([name, agent, setup.stdout]);
    await withService(agent, setup.stdout);
    console.log(`${name}: allowed, denied, masked and recorded as expected`);
  }
  await service.stop();
  for (const [name, agent, hookSettings] of runs) {
    await withoutService(agent, hookSettings);
    console.log(`${name}: nothing ran while the service was down`);
    if (agent.name !== "codex") continue;
    await withoutService(agent, hookSettings.replace(/^command = .*/gm, 'command = "exit 1"'), /blocked/i);
    console.log(`${name}: nothing ran when the hook crashed`);
  }
} finally {
  await service.stop();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}

async function withService(agent, hookSettings) {
  const since = new Date().toISOString();
  // Each is a call, what the model must be told, and the reason on record.
  const steps = [
    [agent.shell("cat src/a.txt"), /plain text/, "allow"],
    [agent.shell("cat .env"), /Denied \(too_sensitive\)/, "too_sensitive"],
    [agent.read("src/settings"), /Denied \(too_sensitive\)/, "too_sensitive"],
    [agent.shell("cat src/link/a"), /Denied \(command_denied\)/, "command_denied"],
    [agent.shell("cat settings", "src"), /Denied \(too_sensitive\).*server\.key/, "too_sensitive"],
    [agent.read("src/notes.txt"), /REDACTED:github_token/, "allow"],
    [agent.write("src/new.txt"), /./, "allow"],
    [agent.edit("src/a.txt"), /./, "allow"],
    [agent.write(".claude/settings.json"), /Denied \(no_grant\)/, "no_grant"],
  ];
  const { model, project } = await runAgent(
    agent,
    hookSettings,
    steps.map(([call]) => call),
  );
  steps.forEach(([, told], index) => assert.match(model.results[index], told));
  for (const hidden of [secret, "MARKER=closed"])
    assert.ok(!model.heard.includes(hidden), "the model read a secret");
  assert.equal(readFileSync(join(project, "src/new.txt"), "utf8"), "new\n");
  assert.equal(readFileSync(join(project, "src/a.txt"), "utf8"), "edited\n");
  assert.ok(!existsSync(join(project, ".claude")));

  const { decisions } = await service.ok("GET", `/v1/decisions?since=${since}`);
  const records = await Promise.all(decisions.reverse().map(({ decisionId }) => service.record(decisionId)));
  assert.deepEqual(
    records.map(({ allow, reasons, outcome }) => [allow ? "allow" : reasons[0].code, outcome?.status]),
    steps.map(([, , reason]) => [reason, reason === "allow" ? "ok" : undefined]),
  );
}

async function withoutService(agent, hookSettings, told = /Denied \(unavailable\)/) {
  const calls = [agent.shell("touch src/ran"), agent.read("src/a.txt"), agent.write("src/new.txt")];
  const { model, project } = await runAgent(agent, hookSettings, calls);
  for (const result of model.results) assert.match(result, told);
  for (const file of ["src/ran", "src/new.txt"]) assert.ok(!existsSync(join(project, file)));
}

async function runAgent(agent, hookSettings, calls) {
  const { home, project } = makeWorkspace({ "src/notes.txt": `The key is ${secret}\n` });
  const model = await startModel(calls);
  const { args, env, undo } = agent.prepare(home, model.url, hookSettings);
  const child = spawn(join(installed, agent.name, "node_modules/.bin", agent.name), args, {
    cwd: project,
    env: { HOME: home, TMPDIR: tempFolder(), PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env },
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 300_000,
  });
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  undo?.();
  model.close();
  assert.deepEqual([code, model.results.length], [0, calls.length], `${agent.name} did not finish:\n${log}`);
  return { model, project };
}
