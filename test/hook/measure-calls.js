// npm run calls -- FILE [--list]: what the coding-agent profile says to recorded calls of Claude Code. None is run.
// Each line of FILE is {cwd, tool, input}, with /home/dev as the home folder and the project at /home/dev/projects/app.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { runHook } from "../../dist/clients/hook/hook.js";
import { packBundle } from "../support/bundles.js";
import { repository, writeFiles } from "../support/files.js";
import { programs } from "../support/programs.js";
import { startService } from "../support/service.js";
import { DEVELOPER, profileSettings } from "./workspace.js";

const ANSWERS = ["allowed", "confirmed", "denied"];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { list: { type: "boolean" } } });
if (positionals.length !== 1) {
  console.error("name one file of calls; --list also prints each call with its answer");
  process.exit(2);
}
const recorded = readFileSync(positionals[0], "utf8");

await programs("opa", "git");
// Not in /tmp, all of which the profile opens.
const scratch = (process.env.TEST_FOLDER = realpathSync(mkdtempSync("/var/tmp/octroi-")));
const home = join(scratch, "home");
const project = join(home, "projects/app");
const service = await startService({ bundle: packBundle(profileSettings()), store: "pglite" });
try {
  const hook = await setUpAgent();
  const counts = { shell: [0, 0, 0], other: [0, 0, 0] };
  for (const line of recorded.replaceAll("/home/dev", home).trim().split("\n")) {
    const { cwd, tool, input } = JSON.parse(line);
    if (cwd.startsWith(home)) mkdirSync(cwd, { recursive: true });
    const event = { cwd, tool_name: tool, tool_input: input, tool_use_id: randomUUID() };
    const [answer, reason = ""] = answerOf(await hook("PreToolUse", event));
    counts[tool === "Bash" ? "shell" : "other"][ANSWERS.indexOf(answer)]++;
    if (values.list)
      console.log(JSON.stringify({ answer, tool, input, reason }).replaceAll(home, "/home/dev"));
  }
  for (const [kind, numbers] of Object.entries(counts)) {
    const total = numbers.reduce((sum, each) => sum + each);
    const shares = numbers.map(
      (each, at) => `${each} ${ANSWERS[at]} (${((100 * each) / (total || 1)).toFixed(1)}%)`,
    );
    console.error(`${total} ${kind} calls: ${shares.join(", ")}`);
  }
} finally {
  await service.stop();
  rmSync(scratch, { recursive: true });
}

/** A project with an ignored .env, `hook setup --write`, and a session in which the person can be asked. */
async function setUpAgent() {
  const { PATH } = process.env;
  writeFiles(scratch, { token: await service.token("enforcer", DEVELOPER) });
  writeFiles(project, { ".gitignore": ".env\n", ".env": "A=1\n" });
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { PATH, HOME: home, CLAUDE_PID: process.pid });
  const flags = ["claude-code", "--url", service.url, "--token-file", join(scratch, "token")];
  const run = (program, ...args) => execFileSync(program, args, { cwd: project, stdio: "pipe" });
  run("git", "init");
  run(process.execPath, join(repository, "dist/server/cli/main.js"), "hook", "setup", ...flags, "--write");
  const hook = (name, more) => {
    const event = {
      hook_event_name: name,
      session_id: "s",
      permission_mode: "default",
      cwd: project,
      ...more,
    };
    return runHook(flags, Readable.from([JSON.stringify(event)]));
  };
  await hook("SessionStart", { source: "startup" });
  return hook;
}

function answerOf({ code, stdout, stderr }) {
  const { permissionDecision, permissionDecisionReason } = stdout?.hookSpecificOutput ?? {};
  if (code !== 0 || permissionDecision === "deny") return ["denied", permissionDecisionReason ?? stderr];
  return permissionDecision === "ask" ? ["confirmed", permissionDecisionReason] : ["allowed"];
}
