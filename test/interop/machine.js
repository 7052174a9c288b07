// One person's machine, on which a real agent is set up by `hook setup --write` alone.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DEVELOPER, makeWorkspace } from "../hook/workspace.js";
import { repository, writeFiles } from "../support/files.js";
import { startModel } from "./model.js";

const [installed] = process.argv.slice(2);
const OCTROI = [process.execPath, join(repository, "dist/server/cli/main.js")];
const IS_REAL_ROOT = /^\s*0\s+0\s/.test(readFileSync("/proc/self/uid_map", "utf8"));
const AS_PERSON = IS_REAL_ROOT
  ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
  : ["unshare", "--map-user=65534", "--map-group=65534"];
/** A fleet's setup can't create the folders that Codex closes in a project. The manual says to try again. */
const PLACEHOLDER_RACE = /Failed to create session.*Can't find source path/;

/** Options: `files` for the project, `homeFiles`, and `before`, a command that runs ahead of the setup. */
export async function makeMachine(service, agent, { files, homeFiles, before } = {}) {
  const { home, project } = makeWorkspace(files);
  const tokenFile = join(home, ".config/octroi/token");
  writeFiles(home, {
    ".gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n",
    ".config/octroi/token": await service.token("enforcer", DEVELOPER),
    ...agent.files,
    ...homeFiles,
  });
  const env = { HOME: home, SHELL: "/bin/bash", PATH: `${home}/bin:${process.env.PATH}` };

  /** Runs a program as the person, and resolves to `{ code, stdout, stderr }`. */
  async function exec(words, more = {}) {
    if (IS_REAL_ROOT) execFileSync("chown", ["-R", "65534:65534", home]);
    const [program, ...args] = [...(more.isAdministrator ? [] : AS_PERSON), ...words];
    const options = { cwd: more.cwd ?? project, env: { ...env, ...more.env }, timeout: 300_000 };
    const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { code, stdout, stderr };
  }

  async function succeed(words, more) {
    const { code, stdout, stderr } = await exec(words, more);
    assert.equal(code, 0, `${words.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  const sh = (command, more) => succeed(["sh", "-c", command], more);
  const status = () => exec([...OCTROI, "hook", "status", agent.name]);
  const isAdministrator = agent.managedFolder !== undefined;
  const setUp = (...flags) =>
    succeed(
      [
        ...OCTROI,
        "hook",
        "setup",
        agent.name,
        "--write",
        ...(isAdministrator ? ["--managed"] : []),
        ...flags,
      ],
      { isAdministrator },
    );

  /** Resolves to the model, which has what it was told. Options: cwd, and more `args` and `env`. */
  async function run(calls, more = {}) {
    const model = await startModel(calls);
    const start = agent.start(model.url);
    const program = agent.program ?? agent.name;
    const words = [
      join(installed, program, "node_modules/.bin", program),
      ...start.args,
      ...(more.args ?? []),
    ];
    const launch = (tries) =>
      succeed(words, { cwd: more.cwd, env: { ...start.env, ...more.env } }).catch((error) => {
        if (!isAdministrator || tries === 1 || !PLACEHOLDER_RACE.test(error.message)) throw error;
        console.log(`${agent.name} failed to start on its own placeholder, and is started again`);
        return launch(tries - 1);
      });
    await launch(3).finally(model.close);
    assert.equal(model.results.length, calls.length, `${agent.name} stopped after ${model.results.at(-1)}`);
    return model;
  }

  /** Each step is a call, and what the model must be told of it. */
  async function expectSteps(steps, more) {
    const model = await run(
      steps.map(([call]) => call),
      more,
    );
    steps.forEach(([, told], index) =>
      assert.match(model.results[index], told, `step ${index}: ${model.results[index]}`),
    );
    return model;
  }

  await sh(
    "rm -r .git && git init -q && printf '.env\\n*.key\\nplans\\n' > .gitignore && git add -A && git commit -qm First",
  );
  if (before) await sh(before);
  removeManagedSettings(agent);
  await setUp("--url", service.url, "--token-file", tokenFile);
  return { home, project, sh, status, setUp, expectSteps };
}

export function removeManagedSettings({ managedFolder }) {
  if (managedFolder) rmSync(managedFolder, { recursive: true, force: true });
}
