import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { DEVELOPER, makeWorkspace, profileSettings } from "../../hook/workspace.js";
import { packBundle } from "../../support/bundles.js";
import { repository } from "../../support/files.js";
import { startOctroi, withServers } from "../octroi.js";
import { median, spread, table, targets } from "../report.js";

const CALLS_A_ROUND = 20;
/** What `hook setup` writes into an agent's settings. */
const entryPoint = join(repository, "dist/server/hook/main.cjs");

/** The hook's whole process, before and after an allowed command, against a Node process that does nothing. */
export default function measureHook({ rounds }) {
  return withServers(async (own) => {
    const { service } = await own(startOctroi(packBundle(profileSettings()), []));
    const { home, project } = makeWorkspace();
    const env = {
      HOME: home,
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

    function timeCall(_, index) {
      const tool = {
        tool_name: "Bash",
        tool_input: { command: "cat src/a.txt | wc -l" },
        tool_use_id: `${index}`,
      };
      const event = { session_id: "bench", cwd: project, ...tool };
      const hook = [entryPoint, "hook", "codex"];
      return [
        time(["-e", ""]),
        time(hook, { ...event, hook_event_name: "PreToolUse" }),
        time(hook, { ...event, hook_event_name: "PostToolUse", tool_response: "1\n" }),
      ];
    }

    // The first round is the warm-up.
    const medians = Array.from({ length: rounds + 1 }, () => {
      const calls = Array.from({ length: CALLS_A_ROUND }, timeCall);
      return [0, 1, 2].map((column) => median(calls.map((call) => call[column])));
    }).slice(1);
    const names = ["An empty Node process", "The hook before a call", "The hook after a call"];
    table(
      ["Process", "ms"],
      names.map((name, column) => [name, spread(medians.map((round) => round[column]))]),
    );
    const ratios = (column) => medians.map((round) => round[column] / round[0]);
    targets(
      [1, 2].map((column) => [`${names[column]}, against an empty Node process`, ratios(column), "≤", 2.5]),
    );
  });
}
