// `npm run interop`: real Codex and Gemini CLI under the hook. It downloads them, then runs them with no network.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { requirePrograms } from "../../scripts/toolchain/programs.js";
import { prepareProject } from "../../scripts/toolchain/project.js";
import { main, run } from "../../scripts/toolchain/run.js";

const PACKAGES = { codex: ["@openai/codex@0.177"], gemini: ["--omit=optional", "@google/gemini-cli@0.72"] };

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
  const inside = [process.execPath, "test/interop/scenario.js", folder, ...positionals];
  run("unshare", [...namespaces, "sh", "-ec", 'ip link set lo up; exec "$@"', "sh", ...inside]);
});
