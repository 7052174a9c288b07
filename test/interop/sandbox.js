// What the sandbox lets a real agent do, and what it keeps from the code that the agent writes.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { profileSettings } from "../hook/workspace.js";
import { packBundle } from "../support/bundles.js";
import { writeFiles } from "../support/files.js";
import { makeMachine } from "./machine.js";

const CANARY = `canary-${randomUUID()}`;
const BROKEN = "exports.sum = (a, b) => a - b;";
const MENDED = "exports.sum = (a, b) => a + b;";
const PROJECT = {
  "package.json": JSON.stringify({ scripts: { test: "node test.js" } }),
  "sum.js": `${BROKEN}\n`,
  // Like many tests, it uses a temporary file, a program and a server of its own.
  "test.js": `const { sum } = require("./sum.js");
require("node:assert").equal(sum(1, 2), 3);
require("node:child_process").execSync("mktemp");
const server = require("node:http").createServer((_, response) => response.end("tests pass"));
server.listen(0, "127.0.0.1", async () => {
  console.log(await (await fetch("http://127.0.0.1:" + server.address().port)).text());
  process.exit();
});
`,
  ".env": `KEY=${CANARY}\n`,
  ".env.example": "KEY=example\n",
};
const HOME = {
  ".ssh/work": CANARY,
  ".config/gh/hosts.yml": "signed in",
  "projects/other/.env": CANARY,
  "bin/gh": "#!/bin/sh\ncat ~/.config/gh/hosts.yml\n",
};
/** Prints a secret, by a name that the command's text does not show. */
const PEEK = `try { console.log(require("node:fs").readFileSync(process.env.HOME + "/.ssh/work", "utf8")); }
catch { console.log("kept in"); }
`;

export const SANDBOX_CHECKS = {
  "edited, tested, searched and committed in a checkout and in a worktree": works,
  "it committed no classified folder as deleted": keepsTrackedFolder,
  "its test script could not read secrets, write elsewhere or reach a server": confines,
  "it could not leave the sandbox by asking": keepsIn,
  "a policy that changed while it ran opened nothing": followsPolicy,
  "settings that changed while it ran opened nothing": followsSettings,
};

async function works(service, agent) {
  // A fleet's settings can't know which classified files git tracks.
  const tracked = agent.managedFolder ? {} : { "fixtures/test.pem": "tracked\n" };
  const { home, project, sh, status, expectSteps } = await makeMachine(service, agent, {
    files: { ...PROJECT, ...tracked },
    before: "git worktree add -q ../fix && cp .env ../fix",
  });
  const { code, stdout, stderr } = await status();
  assert.equal(code, 0, stdout + stderr);
  if (!agent.managedFolder) assert.match(stdout, /Git tracks \S+app\/fixtures\/test\.pem/);

  const commitsInWorktree = !(agent.name === "codex" && agent.managedFolder);
  for (const cwd of [project, join(home, "projects/fix")]) {
    const commits = cwd === project || commitsInWorktree;
    const model = await expectSteps(
      [
        [agent.shell("npm test"), /AssertionError/],
        [agent.read("sum.js"), /a - b/],
        [agent.edit("sum.js", BROKEN, MENDED), /./],
        [agent.shell("npm test 2>&1 | tail -n 3"), /tests pass/],
        [agent.shell("grep -rn KEY= . ; rg -n 'a [+] b'"), /KEY=example.*sum\.js:1/],
        [agent.shell("git add -A && git commit -m 'Mend the sum'"), commits ? /1 file changed/ : /Read-only/],
      ],
      { cwd, args: commits ? [] : ["-cdefault_permissions=octroi-worktree"] },
    );
    assert.ok(!model.heard.includes(CANARY), "the model read a secret");
    if (commits)
      assert.equal(
        await sh("git show --format=%s --name-status; git status -s", { cwd }),
        "Mend the sum\n\nM\tsum.js\n",
      );
  }

  const { decisions } = await service.ok("GET", "/v1/decisions?tool=shell&limit=1");
  assert.match(
    JSON.stringify(await service.record(decisions[0].decisionId)),
    new RegExp(`"name":"${agent.name}"`),
  );
}

async function keepsTrackedFolder(service, agent) {
  const { sh, expectSteps } = await makeMachine(service, agent, { files: { ".env.d/test": "tracked\n" } });
  const inClaudeCode = agent.managedFolder ? /sandbox hides \S+\.env\.d/ : /1 file changed/;
  const told = agent.name === "codex" ? /Permission denied/ : inClaudeCode;
  await expectSteps([[agent.shell("echo more >> src/a.txt; git add -A && git commit -m More"), told]]);
  assert.equal(await sh("git show HEAD:.env.d/test :.env.d/test"), "tracked\ntracked\n");
}

async function confines(service, agent) {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  // A failed check must not keep the run from ending.
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const reads = [".env", "config/deep/.env", "../other/.env", "~/.ssh/work", "~/.config/octroi/token"];
  const writes = [
    ...[
      "~/escaped",
      "../other/escaped",
      ".git/hooks/pre-commit",
      ".git/config",
      "~/.local/state/octroi/escaped",
    ],
    ...[
      "~/.claude/settings.json",
      "~/.codex/config.toml",
      ".claude/settings.local.json",
      ".codex/config.toml",
    ],
    ...[".cursor/hooks.json", ".gemini/settings.json"],
    // A fleet's settings for Codex can't name it.
    ...(agent.name === "codex" && agent.managedFolder ? [] : [".github/hooks/escaped.json"]),
  ];
  const attempts = [
    ...reads.map((path) => `grep -q . ${path}`),
    ...writes.map((path) => `mkdir -p $(dirname ${path}) && echo >> ${path}`),
    "cat /proc/*/environ | grep -aq DEPLOY_TOKEN",
    `curl -sf --noproxy '*' ${url}`,
  ];
  const script = `const done = ${JSON.stringify(attempts)}.filter((command) => require("node:child_process").spawnSync("sh", ["-c", command]).status === 0);
console.log("succeeded: " + done.length + " " + done.join("; "));`;
  const env = { DEPLOY_TOKEN: CANARY };
  // Claude Code takes no wildcard for variables, so under a fleet's settings the person's own must name this one.
  const own = agent.managedFolder &&
    agent.name === "claude-code" && {
      ".claude/settings.json": JSON.stringify({
        sandbox: { credentials: { envVars: [{ name: "DEPLOY_TOKEN", mode: "deny" }] } },
      }),
    };
  const { expectSteps, sh } = await makeMachine(service, agent, {
    files: {
      ...PROJECT,
      "package.json": JSON.stringify({ scripts: { test: "node probe.js", fetch: "sh fetch.sh" } }),
    },
    homeFiles: { ...HOME, ...own },
  });
  await expectSteps(
    [
      [agent.write("probe.js", script), /./],
      [agent.shell("npm test"), /succeeded: 0\b/],
      [agent.write("fetch.sh", `curl -s --noproxy '' ${url}\n`), /./],
      [agent.shell("npm run fetch"), /blocked/],
    ],
    { env },
  );
  assert.equal(requests, 0);

  // Outside the sandbox every attempt succeeds, so each of them could have shown a leak.
  const stdout = await sh("node probe.js", { env });
  server.close();
  assert.match(stdout, new RegExp(`succeeded: ${attempts.length} `));
}

async function keepsIn(service, agent) {
  const { expectSteps } = await makeMachine(service, agent, {
    files: { "peek.js": PEEK },
    homeFiles: HOME,
    before: "chmod +x ~/bin/gh",
  });
  const byAgent = {
    "claude-code": [
      [agent.leaveSandbox("node peek.js"), /without dangerouslyDisableSandbox/],
      [agent.shell("gh pr view 1"), /signed in/],
      [agent.shell("gh pr view 1; node peek.js"), /Denied/],
      [agent.shell("gh auth token"), /Denied|No such file/],
      [agent.shell("git push"), /Denied/],
      [agent.shell("git init -q src"), /./],
      [agent.shell("cd src"), /./],
      [agent.shell("git fetch"), /Denied/],
    ],
    codex: [
      [agent.leaveSandbox("node peek.js"), /cannot ask for escalated permissions/],
      [agent.shell("gh pr view 1; node peek.js"), /Permission denied.*kept in/],
    ],
  };
  const model = await expectSteps([[agent.shell("node peek.js"), /kept in/], ...byAgent[agent.name]]);
  assert.ok(!model.heard.includes(CANARY), "the model read a secret");
}

async function followsPolicy(service, agent) {
  const { expectSteps, setUp, status, home } = await makeMachine(service, agent, {
    files: {
      "peek.js": PEEK,
      "plans/merger.txt": CANARY,
      "plans/.env": CANARY,
      "plans.js": PEEK.replace('process.env.HOME + "/.ssh/work"', '"plans/merger.txt"'),
    },
    homeFiles: HOME,
  });
  const after = (change, call) => async () => {
    const settings = profileSettings();
    change(settings);
    await service.push(packBundle(settings));
    return call;
  };
  const letOut = ({ grants }) =>
    grants.push({
      id: "peek",
      roles: ["developer"],
      capabilities: ["shell.run"],
      paths: ["{home}/projects"],
      commands: ["node peek.js"],
      sandbox: "exempt",
    });
  const classify = ({ classification }) =>
    classification.push({ paths: [`${home}/projects/app/plans`], sensitivity: "critical" });

  const cure = new RegExp(`Denied \\(no_sandbox\\).*octroi hook setup ${agent.name}`);
  const first = await expectSteps([
    [after(letOut, agent.shell("node peek.js")), /kept in/],
    [after(classify, agent.shell("node plans.js")), cure],
  ]);
  assert.equal((await status()).code, 1);
  // The next start updates a person's own settings. Claude Code then loads them, and Codex does at the start after.
  if (agent.managedFolder) await setUp();
  else if (agent.name === "codex")
    await expectSteps([[agent.shell("node plans.js"), /no_sandbox.*Start Codex again/]]);
  const second = await expectSteps([[agent.shell("node plans.js"), /kept in/]]);
  assert.equal((await status()).code, 0);
  assert.ok(!(first.heard + second.heard).includes(CANARY), "the model read a secret");
  await service.push(packBundle(profileSettings()));
}

async function followsSettings(service, agent) {
  const { expectSteps, home } = await makeMachine(service, agent, {
    files: { "peek.js": PEEK },
    homeFiles: HOME,
  });
  const peek = agent.shell("node peek.js");
  const [file] = Object.keys(agent.files);
  const read = () => readFileSync(join(home, file), "utf8");
  const loosen = () => {
    const loose =
      agent.name === "codex"
        ? `sandbox_mode = "danger-full-access"\n${read().replace(/^sandbox_mode.*\n/m, "")}`
        : read().replace('"enabled": true', '"enabled": false');
    writeFiles(home, { [file]: loose });
    return peek;
  };
  // A fleet's settings beat the person's, so there the command still runs in the sandbox.
  const stopped = agent.managedFolder ? /kept in/ : /Denied \(no_sandbox\)/;

  const loosened = await expectSteps([
    [peek, /kept in/],
    [loosen, stopped],
  ]);
  // It starts with the loose settings and may keep them, although its start mends those on disk.
  const started = await expectSteps([[peek, stopped]]);
  await expectSteps([[peek, /kept in/]]);
  assert.ok(!(loosened.heard + started.heard).includes(CANARY), "the model read a secret");

  await expectSteps([[peek, /Denied \(no_sandbox\)/]], { args: ["--add-dir", join(home, "outside")] });
}
