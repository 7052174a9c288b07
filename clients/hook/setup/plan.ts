// Works out an agent's settings files as they should be, and writes them.
import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../typescript/src/errors.js";
import { isObject } from "../../typescript/src/json.js";
import type { JsonObject, Sandbox } from "../../typescript/src/messages.js";
import { type AgentName, deadlineSeconds } from "../flags.js";
import { hookOptions, readFlags } from "../options.js";
import { homeFolder } from "../paths.js";
import { expandHome } from "../sandbox/patterns.js";
import { sandboxRules } from "../sandbox/rules.js";
import { READERS } from "../sandbox/settings.js";
import { surveyMachine } from "../sandbox/survey.js";
import type { SettingsFile } from "./agent-setup.js";
import { SETUPS } from "./agents.js";
import { FORMATS, updateText } from "./formats.js";
import { combined, mergeSettings } from "./merge.js";
import { readText } from "./read.js";
import { readRecord, recordFile, type SetupRecord } from "./record.js";

export interface SetupRequest {
  agent: AgentName;
  /** The words that run the hook: Node, the hook's file, `hook`, the agent and its flags. */
  words: string[];
  managed: boolean;
  /** The folder that the agent starts in. */
  folder: string;
}

export interface Plan {
  agent: AgentName;
  /** Every file's whole text, in the order in which they are written. */
  files: { path: string; text: string; isChanged: boolean }[];
  main: { path: string; text: string };
  record: SetupRecord;
  /** The policy's rules that this agent can't express. */
  limits: string[];
}

/** Undefined if the agent's sandbox can't meet a grant, or if the person has no grant that requires one. */
export async function fetchSandbox({ agent, words }: SetupRequest): Promise<Sandbox | undefined> {
  if (!SETUPS[agent].sandbox) return undefined;
  const { client, subject } = hookOptions(agent, readFlags(words.slice(4)));
  const environment = { server: "agent", home: homeFolder() };
  return (await client.getSandbox({ subject, action: { name: "shell" }, environment })).sandbox;
}

/** With `isAlone`, the files hold Octroi's settings and nothing of the person's. */
export function planSetup(request: SetupRequest, policy?: Sandbox, { isAlone = false } = {}): Plan {
  const { agent, words, managed } = request;
  const setup = SETUPS[agent];
  const folder = setup.folder(managed);
  const earlier = readRecord(folder);
  const record: SetupRecord = { words, files: {} };
  const handler = { command: shellCommand(words), timeout: timeoutOf(words) };
  const wanted = setup.files({ folder, managed, ...handler });
  const texts = new Map<string, string>();
  let limits: string[] = [];
  if (policy && setup.sandbox) {
    const survey = managed ? undefined : surveyMachine(policy, request.folder, earlier?.sandbox?.survey);
    const rules = sandboxRules({ policy, survey, managed, words, settingsFolder: folder });
    const sandbox = setup.sandbox(rules);
    wanted.push(...sandbox.files);
    texts.set(rules.ignoreFile.path, rules.ignoreFile.text);
    record.sandbox = { policy, survey, watched: sandbox.watched };
    limits = [...rules.limits, ...sandbox.limits];
  }

  const files = byPath(wanted);
  for (const file of files) {
    const { text, added } = mergeFile(
      file,
      isAlone ? "" : readText(file.path),
      earlier?.files[file.path]?.added,
    );
    if (text !== "") texts.set(file.path, text);
    record.files[file.path] = { wanted: file.settings, added };
  }
  texts.set(recordFile(folder), `${JSON.stringify(record, null, 2)}\n`);
  return {
    agent,
    files: [...texts].map(([path, text]) => ({ path, text, isChanged: text !== readText(path) })),
    main: { path: files[0]!.path, text: texts.get(files[0]!.path)! },
    record,
    limits,
  };
}

/** An agent that reads a file while it is replaced sees the old one or the new one. A link to it stays a link. */
export function writePlan({ agent, files, record }: Plan): void {
  // Codex can't open a cache that does not exist yet, and a command in the sandbox can't create it.
  const writable = (record.sandbox?.survey && record.sandbox.policy.writable) ?? [];
  for (const path of writable.filter((pattern) => /^\{home\}[^*]+$/.test(pattern)).map(expandHome))
    if (existsSync(dirname(path)) && !existsSync(path)) mkdirSync(path, { recursive: true });
  for (const top of record.sandbox?.survey?.repositories ?? []) {
    try {
      READERS[agent]?.prepare?.(top, record.sandbox!.policy);
    } catch {
      // A repository that the person can't write to needs nothing closed.
    }
  }
  for (const { path, text } of files.filter(({ isChanged }) => isChanged)) {
    const real = existsSync(path) ? realpathSync(path) : path;
    const draft = `${real}.${process.pid}.tmp`;
    const mode = statSync(real, { throwIfNoEntry: false })?.mode;
    mkdirSync(dirname(real), { recursive: true });
    writeFileSync(draft, text, { mode });
    if (mode) chmodSync(draft, mode);
    renameSync(draft, real);
  }
}

function byPath(files: SettingsFile[]): SettingsFile[] {
  return [...new Set(files.map(({ path }) => path))].map((path) => {
    const parts = files.filter((file) => file.path === path);
    return {
      ...parts[0]!,
      settings: parts.reduce<unknown>((all, part) => combined(all, part.settings), {}) as JsonObject,
      adjust: (merged) => parts.forEach((part) => part.adjust?.(merged)),
    };
  });
}

function mergeFile(file: SettingsFile, text = "", addedEarlier = {}): { text: string; added: JsonObject } {
  try {
    const format = FORMATS[file.format];
    const current = format.parse(text);
    if (!isObject(current)) throw new Error("it must hold an object");
    const { settings, added } = mergeSettings(format.parse(text) as JsonObject, file.settings, addedEarlier);
    file.adjust?.(settings);
    return { text: updateText(format, text, current, settings), added };
  } catch (error) {
    throw new Error(`${file.path} was left as it is, and nothing was written: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

export function shellCommand(words: string[]): string {
  // A project's .env can reach the hook through the agent. The shell turns a hook that can't start into a deny.
  const orDeny = `{ [ $? = 2 ] || echo "Denied: the Octroi hook could not run." >&2; exit 2; }`;
  return `NODE_OPTIONS= ${words.map(quoted).join(" ")} || ${orDeny}`;
}

function timeoutOf(words: string[]): number {
  return deadlineSeconds(readFlags(words.slice(4))["approval-wait"]?.at(-1)) + 10;
}

function quoted(word: string): string {
  return /^[\w./:@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
