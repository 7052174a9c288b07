// Codex's settings for the hook and the sandbox.
import { createHash } from "node:crypto";
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { isIP } from "node:net";
import { basename, join } from "node:path";
import { sortedJson } from "../../common/json.js";
import type { JsonObject } from "../../typescript/src/messages.js";
import {
  AGENT_FOLDERS,
  codexSandbox,
  COPILOT_HOOKS,
  policyMarker,
  PROFILE,
  WORKTREE_PROFILE,
} from "../sandbox/codex.js";
import { gitFoldersOf } from "../sandbox/git.js";
import { isWithin } from "../paths.js";
import { covers, globsWithout } from "../sandbox/patterns.js";
import { type SandboxRules, searchedIn } from "../sandbox/rules.js";
import { SECRET_VARIABLES } from "../sandbox/variables.js";
import type { AgentSetup, SettingsFile } from "./agent-setup.js";
import { hasHook, memberOf } from "./merge.js";
import { readSettings } from "./read.js";

const { folder, settingsFile } = codexSandbox;

/** The model can't ask to leave the sandbox, which the hook would not see. Codex's other prompts stay. */
const APPROVALS = {
  granular: {
    sandbox_approval: false,
    request_permissions: false,
    rules: true,
    mcp_elicitations: true,
    skill_approval: true,
  },
};

export const codexSetup: AgentSetup = {
  title: codexSandbox.title,
  minimumVersion: "0.177.0",
  folder,
  files({ managed, command, timeout }) {
    const on = (more = {}) => [{ hooks: [{ type: "command", command, timeout, ...more }] }];
    const hooks = {
      PreToolUse: on({ onFailure: "block" }),
      PostToolUse: on({ onFailure: "block" }),
      SessionStart: on(),
    };
    const path = settingsFile(managed);
    const settings = { allow_managed_hooks_only: managed || undefined, features: { hooks: true }, hooks };
    return [
      { path, format: "toml", settings, adjust: managed ? undefined : (merged) => trustHooks(merged, path) },
    ];
  },
  sandbox(rules) {
    // Codex opens every port of a listed host, which on this machine would be every local server.
    const hosts = rules.hosts.map(({ host }) => host).filter((host) => !isIP(host) && /^[^[]+\./.test(host));
    const secrets = rules.secretsInProject.map(({ name, pattern, except }) => {
      const tracked = rules.survey?.tracked.filter((path) => covers([pattern], path)) ?? [];
      return { pattern, globs: globsWithout(name, [...except, ...tracked.map((path) => basename(path))]) };
    });
    const globs = secrets.flatMap((secret) => secret.globs ?? []);
    return {
      files: rules.managed ? fleetFiles(rules, hosts, globs) : [ownFile(rules, hosts, globs)],
      watched: secrets.filter((secret) => secret.globs).map(({ pattern }) => pattern),
      limits: [
        rules.readOnlyInProject.length > 0 &&
          `Of the names in except_write_paths, only the agents' own folders ${rules.managed ? "are closed" : "are closed before they exist"}.`,
        rules.policy.outside?.length &&
          "No command is let out, so those of exempt grants have no credentials.",
        hosts.length > 0 && "A listed host can be reached on any port.",
        hosts.length < rules.hosts.length && "Hosts on this machine, and addresses, can't be reached.",
        rules.managed &&
          `In a git worktree, start Codex with -c default_permissions=${WORKTREE_PROFILE}. It can't commit there.`,
      ].filter((limit) => typeof limit === "string"),
    };
  },
  obstacles: () =>
    readSettings(settingsFile(true)).allow_managed_hooks_only
      ? [
          `${settingsFile(true)} sets allow_managed_hooks_only, so Codex does not run the hook. Use --managed.`,
        ]
      : [],
};

function ownFile(rules: SandboxRules, hosts: string[], globs: string[]): SettingsFile {
  // `.git/hooks` can't be named for all projects at once: Codex would fail to start where `.git` is a file.
  const git = (rules.survey?.repositories ?? []).flatMap((top) => {
    const { own, common } = gitFoldersOf(top) ?? { own: join(top, ".git"), common: join(top, ".git") };
    if (!covers(rules.policy.writable, common) || !existsSync(join(common, "HEAD"))) return [];
    return Object.entries({
      ...(own !== common && { [common]: "write", [own]: "write", [join(own, "commondir")]: "read" }),
      ...access("read", [join(common, "hooks"), join(common, "config")]),
    });
  });
  const octroi = profile(rules, hosts, globs, { ".git": "write" }, Object.fromEntries(git));
  return {
    path: settingsFile(false),
    format: "toml",
    settings: {
      default_permissions: PROFILE,
      features: { network_proxy: true },
      shell_environment_policy: variables(rules),
      permissions: { [PROFILE]: octroi },
    },
    adjust(merged) {
      // With this, Codex would ignore the profile.
      delete merged.sandbox_mode;
      if (merged.approval_policy !== "never") merged.approval_policy = APPROVALS;
      (merged.permissions as JsonObject)[PROFILE] = octroi;
    },
  };
}

function fleetFiles(rules: SandboxRules, hosts: string[], globs: string[]): SettingsFile[] {
  const git = { ".git": "write", ...access("read", [".git/hooks", ".git/config"]) };
  const requirements = {
    default_permissions: PROFILE,
    allowed_permission_profiles: { [PROFILE]: true, [WORKTREE_PROFILE]: true },
    allowed_approval_policies: [APPROVALS, "never"],
    features: { network_proxy: true },
    permissions: {
      [PROFILE]: profile(rules, hosts, globs, git),
      [WORKTREE_PROFILE]: profile(rules, hosts, globs),
    },
  };
  const overrides = { shell_environment_policy: variables(rules) };
  return [
    { path: settingsFile(true), format: "toml", settings: requirements },
    { path: join(folder(true), "managed_config.toml"), format: "toml", settings: overrides },
  ];
}

function profile(
  rules: SandboxRules,
  hosts: string[],
  globs: string[],
  inProject = {},
  more = {},
): JsonObject {
  const readOnly = readOnlyPaths(rules);
  return {
    filesystem: {
      ":root": "read",
      ...access("write", rules.writable),
      ...more,
      ...access("read", [...rules.readOnly, ...readOnly.absolute, policyMarker(rules.policy)]),
      ...access("deny", [...rules.unreadable, ...searchedIn(rules, globs)]),
      ":workspace_roots": {
        ".": "write",
        ...inProject,
        ...access("read", readOnly.relative),
        ...access(
          "deny",
          globs.map((glob) => `**/${glob}`),
        ),
      },
    },
    // With the network off, a test could neither listen on loopback nor start a program from Node.
    network: { enabled: true, ...(hosts.length > 0 && { domains: access("allow", hosts) }) },
  };
}

/**
 * For a path that does not exist, Codex mounts a placeholder. With many of them or a nested one, commands that run at the
 * same time fail, and so does any command if the path is a link. So only other agents' folders are closed before they exist.
 */
function readOnlyPaths({ readOnlyInProject: paths, survey, policy }: SandboxRules) {
  const tops = survey?.repositories ?? [];
  const statOf = (...parts: string[]) => lstatSync(join(...parts), { throwIfNoEntry: false });
  const relative = AGENT_FOLDERS.filter(
    (name) =>
      paths.some((path) => isWithin(path, name)) && !tops.some((top) => statOf(top, name)?.isSymbolicLink()),
  );
  const others = paths.filter((path) => !relative.some((name) => isWithin(path, name)));
  // Writing the settings creates the folder in each project.
  const hasParent = (top: string) => statOf(top, ".github")?.isDirectory() ?? covers(policy.writable, top);
  const absolute = tops.flatMap((top) => [
    ...others
      .map((path) => join(top, path))
      .filter((path) => existsSync(path))
      .map((path) => realpathSync(path)),
    ...(others.includes(COPILOT_HOOKS) &&
    !existsSync(join(top, COPILOT_HOOKS)) &&
    !statOf(top, ".github")?.isSymbolicLink()
      ? [join(top, hasParent(top) ? COPILOT_HOOKS : ".github")]
      : []),
  ]);
  return { relative, absolute };
}

function variables({ survey, variables: set }: SandboxRules): JsonObject {
  return { exclude: [...SECRET_VARIABLES, ...(survey?.variables ?? [])], set };
}

function access(level: string, keys: string[]): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, level]));
}

/** Codex runs a person's hook only once its digest is in their settings, which `/hooks` would put there. */
function trustHooks(settings: JsonObject, path: string): void {
  const hooks = settings.hooks as JsonObject;
  const state = (hooks.state ??= {}) as JsonObject;
  for (const [event, groups] of Object.entries(hooks)) {
    const position = Array.isArray(groups) ? groups.findLastIndex(hasHook) : -1;
    if (position < 0) continue;
    const [handler] = memberOf((groups as unknown[])[position], "hooks") as JsonObject[];
    const name = event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
    const identity = sortedJson({ event_name: name, hooks: [{ ...handler, async: false }] });
    state[`${path}:${name}:${position}:0`] = {
      trusted_hash: `sha256:${createHash("sha256").update(identity).digest("hex")}`,
    };
  }
}
