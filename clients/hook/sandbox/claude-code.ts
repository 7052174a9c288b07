// Reads Claude Code's sandbox back from its settings, which it merges from several files.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isObject } from "../../typescript/src/json.js";
import type { JsonObject } from "../../typescript/src/messages.js";
import { homeFolder, realFolder, repositoryOf, isWithin } from "../paths.js";
import { memberOf, missingFrom } from "../setup/merge.js";
import { readSettings } from "../setup/read.js";
import { mainGitFolders } from "./git.js";
import { expandHome } from "./patterns.js";
import type { Additions, Launch, SandboxReader } from "./reader.js";
import { VARIABLE_NAME } from "./variables.js";

export const MINIMUM_VERSION = "2.1.358";

export const PROJECT_FILES = [".claude/settings.json", ".claude/settings.local.json"];

const isText = (value: unknown) => typeof value === "string" && value !== "";
const listOf = (test: (item: unknown) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every(test);
const isFlag = (value: unknown) => typeof value === "boolean";

/** The keys that are understood. One bad value makes Claude Code drop a file's whole sandbox, so values are checked too. */
const KEYS: Record<string, (value: unknown) => boolean> = {
  enabled: (value) => value === true,
  failIfUnavailable: (value) => value === true,
  autoAllowBashIfSandboxed: isFlag,
  excludedCommands: listOf(isText),
  allowManagedExcludedCommandsOnly: isFlag,
  "filesystem.allowWrite": listOf(isText),
  "filesystem.denyWrite": listOf(isText),
  "filesystem.denyRead": listOf(isText),
  "filesystem.allowManagedReadPathsOnly": isFlag,
  "network.allowedDomains": listOf(isDomain),
  "network.deniedDomains": listOf(isDomain),
  "network.strictAllowlist": (value) => value === true,
  "network.allowManagedDomainsOnly": isFlag,
  "credentials.envVars": listOf(
    (item) => memberOf(item, "mode") === "deny" && VARIABLE_NAME.test(String(memberOf(item, "name"))),
  ),
};
/** Under a fleet's settings, Claude Code ignores these in any other file. */
const LOCKED =
  /^(?:enabled|failIf|allowUnsandboxed|excluded|filesystem\.allowRead|network\.(?:allowedD|strict))/;

interface Layer {
  source: string;
  settings: JsonObject;
  scope: "fleet" | "person" | "project";
}

export const claudeCodeSandbox: SandboxReader = {
  name: "claude-code",
  title: "Claude Code",
  programs: ["bwrap", "socat"],
  processId: () => process.env.CLAUDE_PID,
  reloads: true,
  folder,
  settingsFile,
  sources: (launch) => filesOf(launch).flatMap(([, paths]) => paths),
  additions(written, launch, managed) {
    const all: Additions = { writable: [], hosts: [], outside: [], closedVariables: [] };
    for (const layer of layersOf(launch))
      addLayer(all, layer, written, launch, managed && layer.scope !== "fleet");
    for (const path of valuesOf("--add-dir", launch.flags))
      all.writable.push([resolve(launch.folder, path), "--add-dir"]);
    return all;
  },
  atCall({ cwd, input }, launch) {
    const version = /^claude-code_(\d+-\d+-\d+)/.exec(process.env.AI_AGENT ?? "")?.[1]?.replaceAll("-", ".");
    if (version && isOlder(version, MINIMUM_VERSION))
      throw new Error(`Upgrade Claude Code to ${MINIMUM_VERSION} or later.`);
    if (input.dangerouslyDisableSandbox) throw new Error("Call it again without dangerouslyDisableSandbox.");
    // In a worktree that the agent has entered, the sandbox opens that folder in place of the first.
    const here = realFolder(cwd);
    const top = repositoryOf(here);
    const hasMoved = !isWithin(here, launch.folder) || top !== repositoryOf(launch.folder);
    return { writable: [...(hasMoved ? [top ?? here] : []), ...mainGitFolders(here)], hasMoved };
  },
};

function folder(managed: boolean): string {
  if (!managed) return process.env.CLAUDE_CONFIG_DIR || join(homeFolder(), ".claude");
  return process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
}

function settingsFile(managed: boolean): string {
  return join(folder(managed), managed ? "managed-settings.json" : "settings.json");
}

export function isDomain(value: unknown): boolean {
  return typeof value === "string" && /^(?:localhost|(?:\*\.)?[\w-]+(?:\.[\w-]+)+)(?::\d+)?$/.test(value);
}

function filesOf({ folder: start, flags, gitFolder }: Launch): [Layer["scope"], string[]][] {
  const dropIns = existsSync(dropInFolder())
    ? readdirSync(dropInFolder()).filter((name) => name.endsWith(".json"))
    : [];
  const projects = new Set([start, repositoryOf(start) ?? start, gitFolder ? dirname(gitFolder) : start]);
  const named = valuesOf("--settings", flags, 1).filter((value) => !isInline(value));
  return [
    ["fleet", [settingsFile(true), ...dropIns.map((name) => join(dropInFolder(), name))]],
    // The settings that an organization serves are cached here.
    ["fleet", [join(folder(false), "remote-settings.json")]],
    ["person", [settingsFile(false), ...named.map((value) => resolve(start, value))]],
    ["project", [...projects].flatMap((top) => PROJECT_FILES.map((name) => join(top, name)))],
  ];
}

function layersOf(launch: Launch): Layer[] {
  const inline = valuesOf("--settings", launch.flags, 1).filter(isInline);
  return [
    ...filesOf(launch).flatMap(([scope, paths]) =>
      paths.map((source) => ({ source, scope, settings: readSettings(source) })),
    ),
    ...inline.map((text): Layer => ({
      source: "--settings",
      scope: "person",
      settings: JSON.parse(text) as JsonObject,
    })),
  ];
}

function dropInFolder(): string {
  return join(folder(true), "managed-settings.d");
}

function isInline(value: string): boolean {
  return value.trimStart().startsWith("{");
}

/** Not by `localeCompare`, whose tables take several milliseconds to load. */
function isOlder(version: string, than: string): boolean {
  const padded = (text: string) => text.replace(/\d+/g, (number) => number.padStart(6, "0"));
  return padded(version) < padded(than);
}

function addLayer(
  all: Additions,
  { source, settings, scope }: Layer,
  written: JsonObject,
  launch: Launch,
  isOverruled: boolean,
): void {
  const counts = (key: string) => !(isOverruled && LOCKED.test(key));
  const more = leavesOf(missingFrom(written.sandbox, settings.sandbox ?? {}) ?? {}).filter(([key]) =>
    counts(key),
  );
  for (const [key, value] of more) {
    const isTurnedOff = value === false && /(?:^|\.)(?:allow|enableWeaker|disabled)/.test(key);
    if (!isTurnedOff && !KEYS[key]?.(value))
      throw new Error(`${source} sets sandbox.${key}, which may open the sandbox. Remove that.`);
  }
  const listed = (key: string) => (more.find(([name]) => name === key)?.[1] ?? []) as string[];
  const texts = (...keys: string[]) => [memberOf(settings, ...keys) ?? []].flat().map(String);
  const allowed = (rule: RegExp) =>
    texts("permissions", "allow").flatMap((text) => rule.exec(text)?.[1] ?? []);

  const edits = allowed(/^(?:Edit|Write)\((?:\/(?=\/))?(.+?)(?:\/\*\*)?\)$/);
  const base = scope === "project" ? launch.folder : dirname(source);
  for (const path of [...listed("filesystem.allowWrite"), ...texts("permissions", "additionalDirectories")])
    all.writable.push([resolve(base, expandHome(path)), source]);
  for (const path of edits) all.writable.push([resolve(launch.folder, expandHome(path)), source]);
  const fetched = scope !== "project" && !isOverruled ? allowed(/^WebFetch\(domain:(.+)\)$/) : [];
  for (const host of [...listed("network.allowedDomains"), ...fetched]) all.hosts.push([host, source]);

  // An entry lets out whatever starts with its words before any wildcard.
  for (const entry of counts("excluded") ? texts("sandbox", "excludedCommands") : []) {
    const words = entry
      .replace(/:\*$/, "")
      .replace(/\S*\*.*/s, "")
      .trim()
      .split(/\s+/)
      .join(" ");
    if (!words) throw new Error(`${source} lets "${entry}" out of the sandbox. Remove that.`);
    all.outside.push(words);
  }
  const variables = [memberOf(settings, "sandbox", "credentials", "envVars") ?? []].flat();
  all.closedVariables.push(...variables.map((item) => String(memberOf(item, "name"))));
}

function leavesOf(value: unknown, path: string[] = []): [string, unknown][] {
  if (!isObject(value)) return [[path.join("."), value]];
  return Object.entries(value).flatMap(([key, member]) => leavesOf(member, [...path, key]));
}

/** The words after each use of a flag, up to the next flag. */
function valuesOf(flag: string, words: string[], most = Infinity): string[] {
  return words.flatMap((word, at) => {
    if (word.startsWith(`${flag}=`)) return [word.slice(flag.length + 1)];
    const rest = word === flag ? words.slice(at + 1) : [];
    const end = rest.findIndex((next) => next.startsWith("-"));
    return rest.slice(0, Math.min(most, end < 0 ? Infinity : end));
  });
}
