// Reads Codex's sandbox back from its settings, and from the transcript, where Codex notes the one in force.
import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sandbox } from "../../typescript/src/messages.js";
import { homeFolder, isWithin } from "../paths.js";
import { memberOf, missingFrom } from "../setup/merge.js";
import { readSettings } from "../setup/read.js";
import { digestOf } from "../state.js";
import { mainGitFolders } from "./git.js";
import { covers } from "./patterns.js";
import type { Launch, SandboxReader } from "./reader.js";

export const PROFILE = "octroi";
export const WORKTREE_PROFILE = "octroi-worktree";

/** Other agents' settings in a project. Codex closes `.codex` itself. */
export const AGENT_FOLDERS = [".claude", ".cursor", ".gemini"];
export const COPILOT_HOOKS = ".github/hooks";

const RESTART = "Start Codex again, with no flag or /permissions choice that changes its sandbox.";
/** Flags that change what the transcript does not show, and those whose effect only the transcript shows. */
const UNSEEN_FLAGS =
  /^(?:-c|--config=|--disable=)?(?:permissions\.|shell_environment_policy|(?:features\.)?network_proxy)/;
const SANDBOX_FLAGS =
  /^(?:-[asp]|--(?:sandbox|yolo|dangerously-bypass-app|ask-for|approve|add-dir|profile|ignore-user)|app-server)|^(?:-c|--config=)?(?:sandbox_|default_permissions|approval)/;

interface TurnContext {
  approval_policy?: unknown;
  approvals_reviewer?: string;
  permission_profile?: { file_system?: { entries?: { path: { path?: string }; access: string }[] } };
}

export const codexSandbox: SandboxReader = {
  name: "codex",
  title: "Codex",
  programs: [],
  reloads: false,
  folder,
  settingsFile,
  // Where a closed folder is missing, Codex puts an empty file, and leaves it there if it has to end a command.
  // Its own start may fail too, when one of its threads removes such a file while another mounts it.
  prepare(start, policy) {
    const isClosed = (name: string) => policy.readOnly?.some((pattern) => isWithin(pattern, `/**/${name}`));
    for (const name of [...AGENT_FOLDERS, COPILOT_HOOKS].filter(isClosed)) {
      const top = lstatSync(join(start, name.split("/")[0]!), { throwIfNoEntry: false });
      if (covers(policy.writable, start) && (!top || top.isDirectory()))
        mkdirSync(join(start, name), { recursive: true });
    }
  },
  sources: otherFiles,
  additions(written, launch, managed) {
    const variablesFile = managed ? join(folder(true), "managed_config.toml") : settingsFile(false);
    const own = readSettings(variablesFile);
    // A fleet's requirements beat every other file and flag.
    if (!managed) {
      const source =
        launch.flags.find((flag) => UNSEEN_FLAGS.test(flag)) ?? otherFiles(launch).find(changesSandbox);
      if (source) throw new Error(`${source} changes Codex's sandbox. Remove that, and start Codex again.`);
      const more = missingFrom(
        memberOf(written, "permissions", PROFILE),
        memberOf(own, "permissions", PROFILE),
      );
      if (more !== undefined || own.sandbox_mode || !keepsModelIn(own))
        throw new Error(
          `${variablesFile} has changed. Run \`octroi hook setup codex --write\`, and start Codex again.`,
        );
    }
    const closedVariables = memberOf(own, "shell_environment_policy", "exclude") as string[];
    // While any path is unreadable, Codex lets no command out, whatever its rules allow.
    return { writable: [], hosts: [], outside: [], closedVariables };
  },
  atCall({ raw }, launch, { policy, survey, managed }) {
    const isCheckout =
      launch.gitFolder === join(launch.folder, ".git") && covers(policy.writable, launch.folder);
    if (isCheckout && survey && !survey.repositories.includes(launch.folder))
      throw new Error("This repository is new to Codex's settings, which now have it. Start Codex again.");
    const turn = typeof raw.transcript_path === "string" ? lastTurn(raw.transcript_path) : undefined;
    if (!turn) {
      if (launch.flags.some((flag) => SANDBOX_FLAGS.test(flag) && !managed)) throw new Error(RESTART);
      return { writable: mainGitFolders(launch.folder), hasMoved: false };
    }
    const entries = turn.permission_profile?.file_system?.entries ?? [];
    if (!entries.some(({ path }) => path.path === policyMarker(policy)) || !keepsModelIn(turn))
      throw new Error(RESTART);
    const writable = entries.filter(({ access }) => access === "write").map(({ path }) => path.path ?? "/");
    return { writable, hasMoved: !writable.includes(launch.folder) };
  },
};

/** A path that exists nowhere. As an entry of the profile, it shows in the transcript which policy Codex has loaded. */
export function policyMarker(policy: Sandbox): string {
  return `/octroi-policy-${digestOf(policy).slice(0, 16)}`;
}

function folder(managed: boolean): string {
  return managed ? "/etc/codex" : process.env.CODEX_HOME || join(homeFolder(), ".codex");
}

function settingsFile(managed: boolean): string {
  return join(folder(managed), managed ? "requirements.toml" : "config.toml");
}

/** The hook's event does not show that the model asked to leave the sandbox, so it must not be able to ask. */
function keepsModelIn({
  approval_policy: policy,
  approvals_reviewer: reviewer = "user",
}: TurnContext): boolean {
  const asks = (kind: string) => memberOf(policy, "granular", kind) !== false;
  return (
    policy === "never" || (reviewer === "user" && !asks("sandbox_approval") && !asks("request_permissions"))
  );
}

function otherFiles({ folder: start, flags }: Launch): string[] {
  const profiles = flags.filter((_, at) => ["-p", "--profile"].includes(flags[at - 1]!));
  const files = [
    ...["config.toml", "managed_config.toml"].map((name) => join(folder(true), name)),
    ...profiles.map((name) => join(folder(false), `${name}.config.toml`)),
  ];
  for (let above = start; above !== dirname(above); above = dirname(above))
    files.push(join(above, ".codex/config.toml"));
  return files.filter((file) => file !== settingsFile(false));
}

function changesSandbox(file: string): boolean {
  const settings = readSettings(file);
  return ["sandbox_mode", "default_permissions", `permissions.${PROFILE}`, "features.network_proxy"]
    .concat("shell_environment_policy.exclude", "shell_environment_policy.filters")
    .some((key) => memberOf(settings, ...key.split(".")) !== undefined);
}

/** A tool's result may hold the same words, so only a line's own type counts. */
function lastTurn(transcript: string): TurnContext | undefined {
  const bytes = readFileSync(transcript);
  for (let end = bytes.length; end > 0;) {
    const at = bytes.lastIndexOf('"type":"turn_context"', end);
    if (at < 0) break;
    end = bytes.lastIndexOf("\n", at);
    const lineEnd = bytes.indexOf("\n", at);
    const line: unknown = lineEnd < 0 ? {} : JSON.parse(bytes.toString("utf8", end + 1, lineEnd));
    if (memberOf(line, "type") === "turn_context") return memberOf(line, "payload") as TurnContext;
  }
  throw new Error(`Codex's transcript does not show its sandbox. ${RESTART}`);
}
