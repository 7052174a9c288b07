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

// Only the namespaces see these folders. Homes go in /mnt, because the sandbox opens /tmp. Managed settings go in /etc.
const SCRATCH_FOLDERS = `mount -t tmpfs none /mnt
mkdir /mnt/etc /mnt/test
for name in passwd group hosts alternatives ssl; do cp -a /etc/$name /mnt/etc || true; done
mount --bind /mnt/etc /etc
export TEST_FOLDER=/mnt/test`;

/** Each runs those of the named agents that it knows, or all of them. */
const SCENARIOS = { "scenario.js": SCRATCH_FOLDERS, "events.js": "" };

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { agents: { type: "string", default: join(tmpdir(), `octroi-agents-${process.getuid()}`) } },
  });
  if (process.platform !== "linux") throw new Error("it needs Linux, for a network namespace");
  await prepareProject();
  await requirePrograms(["opa", "git", "curl", "rg", "bwrap", "socat"]);
  const folder = resolve(values.agents);
  for (const [name, words] of Object.entries(PACKAGES)) {
    if (!existsSync(join(folder, name, "node_modules/.bin", name)))
      run("npm", ["install", "--prefix", join(folder, name), "--no-audit", "--no-fund", ...words]);
  }
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const namespaces = [...asRoot, "--net", "--mount", "--pid", "--fork", "--mount-proc"];
  for (const [scenario, prepare] of Object.entries(SCENARIOS)) {
    const inside = [process.execPath, join("test/interop", scenario), folder, ...positionals];
    run("unshare", [...namespaces, "sh", "-ec", `ip link set lo up\n${prepare}\n"$@"`, "sh", ...inside]);
  }
});
