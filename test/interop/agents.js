// How the agents that have a sandbox are started, and their calls for the steps of the scenario.
// `files` are the person's own settings, before `hook setup`. `start` gives the words and variables for a model's URL.
const KEY = "made-up-key";

const claudeCode = {
  name: "claude-code",
  program: "claude",
  shell: (command, folder) => ["Bash", { command: folder ? `cd ${folder} && ${command}` : command }],
  read: (path) => ["Read", { file_path: path }],
  write: (path, content = "new\n") => ["Write", { file_path: path, content }],
  edit: (path, from = "plain text", to = "edited") => [
    "Edit",
    { file_path: path, old_string: from, new_string: to },
  ],
  leaveSandbox: (command) => ["Bash", { command, dangerouslyDisableSandbox: true }],
  files: { ".claude/settings.json": '{ "permissions": { "deny": ["Bash(shred *)"] } }' },
  // The mode that asks least, so that only Octroi and the sandbox stop anything.
  start: (url) => ({
    args: ["-p", "Go.", "--permission-mode", "bypassPermissions"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
  }),
};

const patch = (...lines) => ["apply_patch", ["*** Begin Patch", ...lines, "*** End Patch\n"].join("\n")];
const CODEX_CONFIG = `# The person's own
model = "gpt-5.5"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false

[features]
plugins = false
apps = false
`;

const codex = {
  name: "codex",
  shell: (cmd, workdir) => ["exec_command", { cmd, workdir, yield_time_ms: 30_000 }],
  read: (path) => ["exec_command", { cmd: `cat ${path}` }],
  write: (path, content = "new\n") =>
    patch(
      `*** Add File: ${path}`,
      ...content
        .trimEnd()
        .split("\n")
        .map((line) => `+${line}`),
    ),
  edit: (path, from = "plain text", to = "edited") =>
    patch(`*** Update File: ${path}`, "@@", `-${from}`, `+${to}`),
  leaveSandbox: (cmd) => [
    "exec_command",
    { cmd, sandbox_permissions: "require_escalated", justification: "Needed" },
  ],
  files: { ".codex/config.toml": CODEX_CONFIG },
  start: (url) => ({
    args: [
      "exec",
      "--skip-git-repo-check",
      '-cmodel_provider="scripted"',
      `-cmodel_providers.scripted={ name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY" }`,
      "Go.",
    ],
    env: { MODEL_KEY: KEY },
  }),
};

// Under a fleet's settings, the person's own try to turn the hook and the sandbox off.
export const AGENTS = {
  "claude-code": claudeCode,
  "claude-code-managed": {
    ...claudeCode,
    managedFolder: "/etc/claude-code",
    files: { ".claude/settings.json": '{ "disableAllHooks": true, "sandbox": { "enabled": false } }' },
  },
  codex,
  "codex-managed": {
    ...codex,
    managedFolder: "/etc/codex",
    files: { ".codex/config.toml": `${CODEX_CONFIG}hooks = false\nnetwork_proxy = false\n` },
  },
};
