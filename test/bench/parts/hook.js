import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DEVELOPER, makeWorkspace, profileSettings } from "../../hook/workspace.js";
import { packBundle } from "../../support/bundles.js";
import { repository } from "../../support/files.js";
import { startOctroi, withServers } from "../octroi.js";
import { median, spread, table, targets } from "../report.js";

const CALLS_A_ROUND = 20;
/** What `hook setup` writes into an agent's settings. */
const entryPoint = join(repository, "dist/server/hook/main.cjs");

/** 50,000 files in folders of 20, and an ignored .env. Git tracks all but those in `node_modules`. */
function makeLargeProject(project, tracked) {
  for (let index = 0; index < 50_000; index++) {
    const top = index < tracked ? "src" : "node_modules";
    const folder = join(project, top, `p${Math.floor(index / 1000)}`, `m${Math.floor(index / 20)}`);
    if (index % 20 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `f${index}.ts`), "");
  }
  writeFileSync(join(project, ".env"), "");
  writeFileSync(join(project, ".gitignore"), ".env\nnode_modules/\n");
  const author = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  for (const args of [["init"], ["add", "-A"], [...author, "commit", "-qm", "First"]])
    execFileSync("git", args, { cwd: project, stdio: "ignore" });
  return project;
}

/** The hook's whole process, before and after an allowed call, against a Node process that does nothing. */
export default function measureHook({ rounds }) {
  return withServers(async (own) => {
    const { service } = await own(startOctroi(packBundle(profileSettings()), []));
    const { home, project } = makeWorkspace();
    const env = {
      HOME: home,
      PATH: process.env.PATH,
      OCTROI_URL: service.url,
      OCTROI_TOKEN: await service.token("enforcer", DEVELOPER),
    };

    function time(args, event) {
      const start = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        env,
        input: JSON.stringify(event),
      });
      if (status !== 0 || stdout.length > 0) throw new Error(`the hook exited ${status}: ${stdout}${stderr}`);
      return performance.now() - start;
    }

    const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });
    const command = { ...bash("cat src/a.txt | wc -l"), cwd: project };
    const large = [5000, 50_000].flatMap((tracked) => {
      const cwd = makeLargeProject(join(home, `projects/large-${tracked}`), tracked);
      const calls = {
        "a command": bash("cat .gitignore"),
        Grep: { tool_name: "Grep", tool_input: { pattern: "x" } },
        "git diff": bash("git diff"),
      };
      const where = `in 50,000 files, of which ${tracked.toLocaleString("en-US")} are tracked`;
      return Object.entries(calls).map(([name, call]) => [`Before ${name} ${where}`, { ...call, cwd }]);
    });
    const events = [
      ["Before a call", command],
      ["After a call", { ...command, hook_event_name: "PostToolUse", tool_response: "1\n" }],
      ...large,
    ];

    function timeEvents(_, index) {
      const shared = { session_id: "bench", hook_event_name: "PreToolUse", tool_use_id: `${index}` };
      const hook = [entryPoint, "hook", "claude-code"];
      return [time(["-e", ""]), ...events.map(([, event]) => time(hook, { ...shared, ...event }))];
    }

    // The first round is the warm-up.
    const names = ["An empty Node process", ...events.map(([name]) => name)];
    const medians = Array.from({ length: rounds + 1 }, () => {
      const calls = Array.from({ length: CALLS_A_ROUND }, timeEvents);
      return names.map((_, column) => median(calls.map((call) => call[column])));
    }).slice(1);
    table(
      ["Process", "ms"],
      names.map((name, column) => [name, spread(medians.map((round) => round[column]))]),
    );
    const ratios = (column) => medians.map((round) => round[column] / round[0]);
    targets(
      events.map(([name], index) => [`${name}, against an empty Node process`, ratios(index + 1), "≤", 2.5]),
    );
  });
}
