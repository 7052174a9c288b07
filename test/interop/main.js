// `npm run interop`: real coding agents under the hook. It downloads them, then runs them with no network.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { prepareProject } from "../../scripts/toolchain/project.js";
import { main, run } from "../../scripts/toolchain/run.js";

const PACKAGES = {
  claude: ["@anthropic-ai/claude-code@2.1"],
  codex: ["@openai/codex@0.177"],
  copilot: ["@github/copilot@1.0"],
  gemini: ["--omit=optional", "@google/gemini-cli@0.72"],
};
/** Each runs those of the named agents that it knows, or all of them. */
const SCENARIOS = ["scenario.js", "events.js"];

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { agents: { type: "string", default: join(tmpdir(), `octroi-agents-${process.getuid()}`) } },
  });
  if (process.platform !== "linux") throw new Error("it needs Linux, for a network namespace");
  await prepareProject();
  await requirePrograms(["opa"]);
  const folder = resolve(values.agents);
  for (const [name, words] of Object.entries(PACKAGES)) {
    if (!existsSync(join(folder, name, "node_modules/.bin", name)))
      run("npm", ["install", "--prefix", join(folder, name), "--no-audit", "--no-fund", ...words]);
  }
  const namespaces = [...(process.getuid() === 0 ? [] : ["--map-root-user"]), "--net", "--mount"];
  for (const scenario of SCENARIOS) {
    const inside = [process.execPath, join("test/interop", scenario), folder, ...positionals];
    run("unshare", [...namespaces, "sh", "-ec", 'ip link set lo up; exec "$@"', "sh", ...inside]);
  }
});
