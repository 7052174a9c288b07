// `octroi hook setup`: an agent's settings for the hook.
import { type AgentName, deadlineSeconds } from "./flags.js";

export interface Setup {
  /** The words that run the hook. */
  words: string[];
  approvalWait?: string;
  managed: boolean;
}

interface Settings {
  /** Where they go, in words for a person. */
  file: string;
  text: string;
}

interface Handler {
  command: string;
  /** In seconds. Later than the hook's own deadline, because an agent that gives up first may run the call. */
  timeout: number;
}

const WRITERS: Record<AgentName, (handler: Handler, managed: boolean) => Settings> = {
  "claude-code"(handler, managed) {
    const on = (more = {}) => [{ matcher: "*", hooks: [{ type: "command", ...handler, ...more }] }];
    const later = ["PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "PreCompact"];
    const hooks = { PreToolUse: on({ onFailure: "block" }), ...onEach(later, on()) };
    return {
      file: managed ? "managed-settings.json (on Linux, in /etc/claude-code)" : "~/.claude/settings.json",
      // Another hook could change a call after it was decided.
      text: json({ ...(managed && { allowManagedHooksOnly: true, disableAllHooks: false }), hooks }),
    };
  },
  codex({ command, timeout }, managed) {
    const on = (event: string) => `
[[hooks.${event}]]

[[hooks.${event}.hooks]]
type = "command"
command = ${JSON.stringify(command)}
timeout = ${timeout}
onFailure = "block"
`;
    const top = managed ? "allow_managed_hooks_only = true\n\n" : "";
    return {
      file: managed
        ? "/etc/codex/requirements.toml"
        : "~/.codex/config.toml, then trust the hook with /hooks",
      text: `${top}[features]\nhooks = true\n${on("PreToolUse")}${on("PostToolUse")}`,
    };
  },
  gemini({ command, timeout }, managed) {
    const on = [
      { matcher: "*", hooks: [{ type: "command", name: "octroi", command, timeout: timeout * 1000 }] },
    ];
    return {
      file: managed
        ? "the system's settings.json (on Linux, in /etc/gemini-cli). A user can still disable the hook"
        : "~/.gemini/settings.json",
      text: json({ hooksConfig: { enabled: true }, hooks: { BeforeTool: on, AfterTool: on } }),
    };
  },
  copilot({ command, timeout }, managed) {
    const events = ["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "userPromptSubmitted"];
    return {
      file: managed ? "/etc/github-copilot/policy.d/octroi.json" : "~/.copilot/hooks/octroi.json",
      text: json({
        version: 1,
        hooks: onEach(events, [{ type: "command", bash: command, timeoutSec: timeout }]),
      }),
    };
  },
  cursor(handler, managed) {
    const hooks = {
      ...onEach(["preToolUse", "beforeMCPExecution", "beforeReadFile"], [{ ...handler, failClosed: true }]),
      ...onEach(["postToolUse", "postToolUseFailure", "sessionStart"], [handler]),
    };
    return {
      file: managed ? "/etc/cursor/hooks.json" : "~/.cursor/hooks.json",
      text: json({ version: 1, hooks }),
    };
  },
};

function onEach(events: string[], hooks: object[]): object {
  return Object.fromEntries(events.map((event) => [event, hooks]));
}

export function agentSettings(agent: AgentName, { words, approvalWait, managed }: Setup): Settings {
  // A project's .env can reach the hook through the agent. The shell turns a hook that can't start into a deny.
  const orDeny = `{ [ $? = 2 ] || echo "Denied: the Octroi hook could not run." >&2; exit 2; }`;
  const command = `NODE_OPTIONS= ${words.map(quoted).join(" ")} || ${orDeny}`;
  return WRITERS[agent]({ command, timeout: deadlineSeconds(approvalWait) + 10 }, managed);
}

function quoted(word: string): string {
  return /^[\w./:@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
