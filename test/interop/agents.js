// How each agent is set up and started, and its calls for the steps of the scenario.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { tempFolder, writeFiles } from "../support/files.js";

const KEY = "made-up-key";

const codexConfig = (url) => `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }
`;
const codexFlags = [
  "exec",
  "--skip-git-repo-check",
  "-s",
  "danger-full-access",
  "--disable",
  "plugins",
  "--disable",
  "apps",
];

const codex = {
  name: "codex",
  shell: (cmd, workdir) => ["exec_command", { cmd, workdir }],
  read: (path) => ["exec_command", { cmd: `cat ${path}` }],
  write: (path) => ["apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\n`],
  edit: (path) => [
    "apply_patch",
    `*** Begin Patch\n*** Update File: ${path}\n@@\n-plain text\n+edited\n*** End Patch\n`,
  ],
  prepare(home, url, hookSettings) {
    writeFiles(home, { ".codex/config.toml": codexConfig(url) + hookSettings });
    return { args: [...codexFlags, "--dangerously-bypass-hook-trust", "Go."], env: { MODEL_KEY: KEY } };
  },
};

export const AGENTS = {
  codex,
  "codex-managed": {
    ...codex,
    setupFlags: ["--managed"],
    // The user's own settings try to turn hooks off. Only this mount namespace sees the other /etc.
    prepare(home, url, hookSettings) {
      writeFiles(home, { ".codex/config.toml": `${codexConfig(url)}features.hooks = false\n` });
      const kept = ["passwd", "group"].map((name) => [name, readFileSync(`/etc/${name}`)]);
      const etc = tempFolder({ ...Object.fromEntries(kept), "codex/requirements.toml": hookSettings });
      execFileSync("mount", ["--bind", etc, "/etc"]);
      return {
        args: [...codexFlags, "Go."],
        env: { MODEL_KEY: KEY },
        undo: () => execFileSync("umount", ["/etc"]),
      };
    },
  },
};
