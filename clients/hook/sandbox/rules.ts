// Turns the policy's sandbox into the paths, globs and hosts that agents' settings can hold.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { credentialFile } from "../../common/credentials.js";
import type { Sandbox } from "../../typescript/src/messages.js";
import { readFlags } from "../options.js";
import { readText } from "../setup/read.js";
import type { Survey } from "../setup/record.js";
import { stateFolder } from "../state.js";
import { asGlob, covers, expandHome } from "./patterns.js";
import { projectFolders } from "./survey.js";

const ANYWHERE = "/**/";
/** Claude Code puts these in the project while a command runs, so that the command can't create them. */
const PLACEHOLDERS =
  `.bashrc .bash_profile .profile .zshrc .zprofile .gitconfig .gitmodules .ripgreprc .mcp.json .idea
  .vscode **/.claude/*`.split(/\s+/);

interface Source {
  policy: Sandbox;
  survey?: Survey;
  managed: boolean;
  words: string[];
  settingsFolder: string;
}

/** A path is absolute, or starts with `~`. */
export interface SandboxRules extends Source {
  /** Besides the project. */
  writable: string[];
  readOnly: string[];
  readOnlyInProject: string[];
  unreadable: string[];
  /** Names to look for in any folder of the project, without the names in `except`. */
  secretsInProject: { pattern: string; name: string; except: string[] }[];
  projectFolders: string[];
  hosts: { host: string; port: string }[];
  /** What git must ignore in the sandbox, where `git add -A` would fail on a mask or commit a placeholder. */
  ignoreFile: { path: string; text: string };
  /** Given to every command. */
  variables: Record<string, string>;
  limits: string[];
}

export function sandboxRules(source: Source): SandboxRules {
  const { policy, survey, settingsFolder } = source;
  const { writable = [], readOnly = [], unreadable = [], hosts = [] } = policy;
  const own = ownPaths(source);
  const secretsInProject = unreadable.flatMap(({ paths, except = [] }) =>
    paths.flatMap((pattern) =>
      nameIn(pattern).map((name) => ({ pattern, name, except: except.flatMap(nameIn) })),
    ),
  );
  // Git must write its own folder. Each agent's settings close the hooks and the configuration in it.
  const readOnlyInProject = readOnly.flatMap(nameIn).filter((name) => !name.includes("*") && name !== ".git");
  const anchored = unreadable
    .flatMap(({ paths }) => paths)
    .filter((pattern) => !pattern.startsWith(ANYWHERE));
  const inHome = secretsInProject.filter(({ name }) => !name.includes("*")).map(({ name }) => `~/${name}`);
  const ignorePath = join(settingsFolder, "octroi-gitignore");
  const unexpressed = readOnly.filter((pattern) => pattern.replace(ANYWHERE, "").includes("*"));
  const closed = unique([
    ...anchored.filter((pattern) => !survey?.tracked.some((path) => covers([pattern], path))).map(spelled),
    ...[...own.unreadable, ...(survey?.secrets ?? [])].map(asGlob),
    ...(survey ? [] : inHome),
  ]);
  // An entry inside a closed folder would reopen it, or make Codex fail.
  const folders = new Set(closed.map(expandHome));
  const isOpen = (path: string): boolean =>
    path === dirname(path) || (!folders.has(path) && isOpen(dirname(path)));
  const open = (paths: string[]) => unique(paths).filter((path) => isOpen(expandHome(path)));
  return {
    ...source,
    writable: open(writable.filter(isLiteral).map(spelled)),
    readOnly: open([...readOnly.filter(isLiteral).map(spelled), ...own.readOnly]),
    readOnlyInProject,
    unreadable: [...new Map(closed.map((path) => [expandHome(path), path])).values()].filter((path) =>
      isOpen(dirname(expandHome(path))),
    ),
    secretsInProject,
    projectFolders: projectFolders(policy).map(spelled),
    hosts: hosts.map(hostAndPort),
    ignoreFile: { path: ignorePath, text: ignoreText(source, readOnlyInProject, secretsInProject) },
    variables: {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "core.excludesFile",
      GIT_CONFIG_VALUE_0: ignorePath,
      // Codex ends a command that tries an unlisted host, as npm does now and then to look for its own upgrade.
      npm_config_update_notifier: "false",
    },
    limits: [
      readOnlyInProject.length > 0 &&
        "Names in except_write_paths are closed only at the top of the project.",
      unexpressed.length > 0 && `Writes to ${unexpressed.join(", ")} can't be closed.`,
      !survey &&
        "A classified file is masked even if git tracks it, and `git add -A` then fails. Give it an except.",
    ].filter((limit) => typeof limit === "string"),
  };
}

/** A fleet has no list of secrets, so the agent searches every project for these names. */
export function searchedIn(rules: SandboxRules, names: string[]): string[] {
  return rules.survey
    ? []
    : rules.projectFolders.flatMap((parent) => names.map((name) => `${parent}/**/${name}`));
}

/** Whatever the policy says, a command must not change the hook or its settings, or read its credential. */
function ownPaths({ policy, managed, words, settingsFolder }: Source) {
  const flags = readFlags(words.slice(4));
  const credentials = managed ? "~/.config/octroi" : dirname(credentialFile("enforcer"));
  const state = managed ? "~/.local/state/octroi" : stateFolder("");
  const [node, hook] = words as [string, string];
  const installed =
    /^.*?\/node_modules(?=\/)/.exec(hook) ??
    ["dist", "node_modules"].map((name) => join(hook, "../../../..", name));
  const programs = [node, ...installed].filter((path) => covers(policy.writable, path));
  return {
    readOnly: [...(managed ? ["~/.claude", "~/.codex"] : [settingsFolder]), state, ...programs],
    unreadable: [credentials, ...(flags["token-file"] ?? []), ...(flags["tls-key"] ?? [])],
  };
}

function ignoreText(
  { managed }: Source,
  readOnly: string[],
  secrets: SandboxRules["secretsInProject"],
): string {
  // A placeholder is never a folder. For `.github/hooks` it may stand in place of `.github`.
  const placeholders = unique([...PLACEHOLDERS, ...readOnly.flatMap((path) => [path.split("/")[0]!, path])]);
  const lines = [
    ...placeholders.flatMap((name) => [name, `!${name}/`]),
    ...secrets.map(({ name }) => `**/${name}`),
    ...unique(secrets.flatMap(({ except }) => except)).map((name) => `!**/${name}`),
  ];
  return `# Written by octroi hook setup.\n${lines.join("\n")}\n${managed ? "" : ownIgnoreText()}`;
}

/** The file above takes the place of the person's own. */
function ownIgnoreText(): string {
  const { stdout } = spawnSync("git", ["config", "--global", "--includes", "--path", "core.excludesFile"], {
    encoding: "utf8",
  });
  return (
    readText(stdout?.trim() || join(process.env.XDG_CONFIG_HOME || expandHome("~/.config"), "git/ignore")) ??
    ""
  );
}

function hostAndPort(entry: string): { host: string; port: string } {
  const [, scheme = "https", host, port] = /^(?:(\w+):\/\/)?(.*?)(?::(\d+))?$/s.exec(entry.toLowerCase())!;
  return { host: host!, port: port ?? (["https", "wss"].includes(scheme) ? "443" : "80") };
}

/** What follows the `**` of a pattern for any folder. Empty for other patterns. */
function nameIn(pattern: string): string[] {
  return pattern.startsWith(ANYWHERE) ? [pattern.slice(ANYWHERE.length).replace(/\/$/, "")] : [];
}

function isLiteral(pattern: string): boolean {
  return !pattern.includes("*");
}

function spelled(pattern: string): string {
  return pattern
    .replace(/^\{home\}/, "~")
    .replace(/(?<=.)\/$/, "")
    .replace(/[[\]{}\\]/g, "?");
}

function unique(items: string[]): string[] {
  return [...new Set(items)];
}
