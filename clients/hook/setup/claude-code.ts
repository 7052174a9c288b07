// Claude Code's settings for the hook and the sandbox.
import { basename, join, relative } from "node:path";
import { isWithin } from "../paths.js";
import { claudeCodeSandbox, isDomain, MINIMUM_VERSION, PROJECT_FILES } from "../sandbox/claude-code.js";
import { asGlob } from "../sandbox/patterns.js";
import { type SandboxRules, searchedIn } from "../sandbox/rules.js";
import { KNOWN_SECRET_VARIABLES } from "../sandbox/variables.js";
import type { AgentSetup } from "./agent-setup.js";
import { readSettings } from "./read.js";

const { folder, settingsFile } = claudeCodeSandbox;
const OTHER_EVENTS =
  "PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit PreCompact SessionStart ConfigChange".split(
    " ",
  );

export const claudeCodeSetup: AgentSetup = {
  title: claudeCodeSandbox.title,
  minimumVersion: MINIMUM_VERSION,
  folder,
  files({ managed, command, timeout }) {
    const on = (more = {}) => [{ matcher: "*", hooks: [{ type: "command", command, timeout, ...more }] }];
    const others = Object.fromEntries(OTHER_EVENTS.map((event) => [event, on()]));
    const hooks = { PreToolUse: on({ onFailure: "block" }), ...others };
    // Another hook could change a call after it was decided.
    const settings = { ...(managed && { allowManagedHooksOnly: true, disableAllHooks: false }), hooks };
    return [{ path: settingsFile(managed), format: "json", settings }];
  },
  sandbox(rules) {
    const { managed, policy, hosts } = rules;
    const domains = hosts.map(({ host, port }) => `${host}:${port}`);
    const secretNames = rules.secretsInProject.map(({ name }) => name);
    const closedVariables = new Set([...KNOWN_SECRET_VARIABLES, ...(rules.survey?.variables ?? [])]);
    const sandbox = {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      excludedCommands: policy.outside?.map((command) => `${command} *`),
      allowManagedExcludedCommandsOnly: managed || undefined,
      filesystem: {
        allowWrite: rules.writable,
        denyWrite: rules.readOnly,
        denyRead: [...rules.unreadable, ...searchedIn(rules, secretNames)],
        allowRead: readable(rules),
        allowManagedReadPathsOnly: managed || undefined,
      },
      network: {
        allowedDomains: domains.filter(isDomain),
        // Otherwise the model could ask for another host.
        strictAllowlist: true,
        allowManagedDomainsOnly: managed || undefined,
      },
      credentials: { envVars: [...closedVariables].map((name) => ({ name, mode: "deny" })) },
    };
    // Only permission rules can name a path in whichever project the agent starts in. The sandbox obeys them.
    const deny = [
      ...rules.readOnlyInProject.map((path) => `Edit(./${path})`),
      ...secretNames.map((name) => `Read(**/${name})`),
      ...exceptedNames(rules).map((name) => `Read(!${name})`),
    ];
    const settings = { sandbox, permissions: { deny }, env: rules.variables };
    return {
      files: [{ path: settingsFile(managed), format: "json", settings }],
      watched: rules.secretsInProject.map(({ pattern }) => pattern),
      limits: domains.filter((domain) => !isDomain(domain)).map((domain) => `${domain} can't be reached.`),
    };
  },
  obstacles: () =>
    [settingsFile(true), settingsFile(false), ...PROJECT_FILES].flatMap((path) =>
      ["disableAllHooks", "allowManagedHooksOnly"]
        .filter((key) => readSettings(path)[key] === true)
        .map((key) => `${path} sets ${key}, so Claude Code does not run the hook. Remove that.`),
    ),
};

function exceptedNames({ secretsInProject }: SandboxRules): string[] {
  return [...new Set(secretsInProject.flatMap(({ except }) => except))];
}

/** Files that match a secret's pattern and must not be masked, also in a new project or one of the agent's worktrees. */
function readable(rules: SandboxRules): string[] {
  const { survey, projectFolders } = rules;
  const names = exceptedNames(rules);
  const depths = survey ? ["*", "*/*", "*/*/*"] : ["**"];
  const inNewProjects = projectFolders.flatMap((parent) =>
    depths.flatMap((depth) => names.map((name) => `${parent}/${depth}/${name}`)),
  );
  if (!survey) return inNewProjects;
  const found = [...survey.tracked, ...survey.excepted.filter((path) => names.includes(basename(path)))];
  const withCopies = found.flatMap((path) => {
    const top = survey.repositories.findLast((repository) => isWithin(path, repository));
    const copy = top && join(asGlob(top), ".claude/worktrees/*", asGlob(relative(top, path)));
    return copy ? [asGlob(path), copy] : [asGlob(path)];
  });
  return [...inNewProjects, ...withCopies];
}
