// Runs inside the namespaces that main.js makes: the service, a scripted model and each agent that has a sandbox.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { profileSettings } from "../hook/workspace.js";
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { AGENTS } from "./agents.js";
import { makeMachine, removeManagedSettings } from "./machine.js";
import { SANDBOX_CHECKS } from "./sandbox.js";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "agents run only where there is nothing but loopback",
);
const chosen = process.argv.slice(3);
const secret = `ghp_${randomBytes(18).toString("hex")}`;

const service = await startService({ bundle: packBundle(profileSettings()), store: "pglite" });
try {
  for (const name of Object.keys(AGENTS).filter((known) => chosen.length === 0 || chosen.includes(known))) {
    const agent = AGENTS[name];
    const checks = {
      "allowed, denied, masked and recorded as expected": decides,
      "nothing ran while the service was away": failsClosed,
      "nothing ran when the hook crashed": blocksOnCrash,
      ...SANDBOX_CHECKS,
    };
    for (const [claim, check] of Object.entries(checks)) {
      try {
        await check(service, agent);
        console.log(`${name}: ${claim}`);
      } catch (error) {
        console.error(`FAILED ${name}: ${claim}\n${error.stack}`);
        process.exitCode = 1;
      }
    }
    removeManagedSettings(agent);
  }
} finally {
  await service.stop();
}

async function decides(service, agent) {
  const { project, expectSteps } = await makeMachine(service, agent, {
    files: { "src/notes.txt": `The key is ${secret}\n` },
  });
  // Claude Code asks a fleet's hook twice about a relative path.
  const at = (path) => join(project, path);
  const since = new Date().toISOString();
  // Each is a call, what the model must be told, and the reason on record.
  const steps = [
    [agent.read(at("src/a.txt")), /plain text/, "allow"],
    [agent.shell("cat src/a.txt"), /plain text/, "allow"],
    [agent.shell("cat .env"), /Denied \(too_sensitive\)/, "too_sensitive"],
    [agent.shell("cat src/settings"), /Denied \(too_sensitive\)/, "too_sensitive"],
    [agent.shell("touch src/link/a"), /Denied \(command_denied\)/, "command_denied"],
    [agent.shell("cat settings", "src"), /Denied \(too_sensitive\).*server\.key/, "too_sensitive"],
    [agent.read(at("src/notes.txt")), /REDACTED:github_token/, "allow"],
    [agent.write(at("src/new.txt")), /./, "allow"],
    [agent.edit(at("src/a.txt")), /./, "allow"],
    [agent.write("src/.claude/settings.json"), /Denied \(no_grant\)/, "no_grant"],
  ];
  const model = await expectSteps(steps);
  for (const hidden of [secret, "MARKER=closed"])
    assert.ok(!model.heard.includes(hidden), "the model read a secret");
  assert.equal(readFileSync(join(project, "src/new.txt"), "utf8"), "new\n");
  assert.equal(readFileSync(join(project, "src/a.txt"), "utf8"), "edited\n");
  assert.ok(!existsSync(join(project, "src/.claude")));

  const { decisions } = await service.ok("GET", `/v1/decisions?since=${since}`);
  const records = await Promise.all(decisions.reverse().map(({ decisionId }) => service.record(decisionId)));
  assert.deepEqual(
    records.map(({ allow, reasons, outcome }) => [allow ? "allow" : reasons[0].code, outcome?.status]),
    steps.map(([, , reason]) => [reason, reason === "allow" ? "ok" : undefined]),
  );
}

function failsClosed(service, agent) {
  return expectNothingRuns(service, agent, [service.url, "http://127.0.0.1:1"], /Denied \(unavailable\)/);
}

function blocksOnCrash(service, agent) {
  return expectNothingRuns(service, agent, ["NODE_OPTIONS=", "exit 1;"], /block/i);
}

/** `change` is a text in the hook's command, and what replaces it. */
async function expectNothingRuns(service, agent, change, told) {
  const { project, sh, expectSteps } = await makeMachine(service, agent);
  const files = await sh(`grep -rlF ${change[0]} ~ ${agent.managedFolder ?? ""}`);
  for (const file of files.trim().split("\n"))
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(...change));
  // Codex trusts a hook by a digest of its command.
  const args = agent.name === "codex" ? ["--dangerously-bypass-hook-trust"] : [];
  const calls = [agent.shell("touch src/ran"), agent.read("src/a.txt"), agent.write("src/new.txt")];
  await expectSteps(
    calls.map((call) => [call, told]),
    { args },
  );
  for (const file of ["src/ran", "src/new.txt"]) assert.ok(!existsSync(join(project, file)));
}
