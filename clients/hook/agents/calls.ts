// Calls to the tools that the profile `coding-agent` lists for the server `agent`. Their paths are absolute.
import type { JsonObject, SearchCommand } from "../../typescript/src/enforce/index.js";
import { UnclearCall } from "../event.js";
import { absolutePath, globFolders, realFolder } from "../paths.js";
import type { ToolInput } from "./input.js";

export interface AgentCall {
  name: string;
  arguments: JsonObject;
  /** For a search: the commands that the tool may run for it. Without any, it reads every file. */
  readers?: SearchCommand[];
}

/** An agent's built-in tools, by its own names. A call that one maps to nothing is decided under that name. */
export type Tools = Record<string, (input: ToolInput) => AgentCall | undefined>;

export const MAPPED_NAMES = "shell read write edit search list fetch web_search remote_agent".split(" ");

/** Agents trim a line of a patch before they look for a header, so an indented one counts too. */
const FILE_HEADER = /^\p{White_Space}*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/su;

const call = (name: string, args: JsonObject): AgentCall => ({ name, arguments: args });
const distinct = (paths: string[]) => [...new Set(paths)];

export const read = (path: string): AgentCall => call("read", { path });
export const write = (path: string, content: string): AgentCall => call("write", { path, content });
export const edit = (paths: string[], changes: string[]): AgentCall =>
  call("edit", { paths: distinct(paths), changes });
export const list = (folder: string): AgentCall => call("list", { paths: [folder] });
export const fetchUrls = (urls: string[]): AgentCall => call("fetch", { urls });
export const webSearch = (query: string): AgentCall => call("web_search", { query });
/** Work or a message for an agent that may be on another machine, where no hook sees its calls. */
export const remoteAgent = (): AgentCall => call("remote_agent", {});

export function search(paths: string[], pattern?: string, ...readers: SearchCommand[]): AgentCall {
  return {
    ...call("search", { paths: distinct(paths), ...(pattern !== undefined && { pattern }) }),
    readers,
  };
}

/** Each option is written `--name` or `--name=value`. One with an empty value is left out. */
export function reader(program: string, words: string[], operands: string[], folder?: string): SearchCommand {
  const options = words
    .map((word) => /^([^=]+)(?:=(.*))?$/s.exec(word)!)
    .map(([, name, value]) => ({ name: name!, value }))
    .filter(({ value }) => value !== "");
  return { program, options, operands, folder };
}

/** Ripgrep as most agents run it, with a tool's `glob` and `type`. */
export function ripgrep(
  input: ToolInput,
  paths: string[],
  globs = [input.peek("glob") ?? ""],
): SearchCommand {
  const filters = [...globs.map((glob) => `--glob=${glob}`), `--type=${input.peek("type") ?? ""}`];
  return reader("rg", ["--hidden", "--glob=!.git", ...filters], paths);
}

/** `*.ts` for a glob such as `src/*.ts`, which picks files by their ending. */
export function endingOf(glob: string): string | undefined {
  return /^[\w*./-]*?(\*\.(?:\w+|\{[\w,]+\}))$/.exec(glob)?.[1];
}

export function glob(pattern: string, folders: string[]): AgentCall {
  const paths = folders.flatMap((folder) => globFolders(pattern, folder));
  return call("list", { paths: distinct(paths), pattern });
}

export function shell(command: string, cwd: string): AgentCall {
  return call("shell", { command, cwd: realFolder(cwd, command) });
}

/** For a terminal that keeps its folder from one command to the next, and doesn't tell the hook where it is. */
export function lastingShell(command: string, cwd: string): AgentCall {
  const rest = command.replace(/["'\\]/g, "").replace(`cd ${cwd} && `, "");
  if (/(?<![\w./-])(?:cd|chdir|pushd|popd)(?![\w./-])/.test(rest) && !/^\([^()]*\)$/.test(command.trim()))
    throw new UnclearCall(`the terminal must stay in ${cwd}, so put the whole command in one pair of ( )`);
  return shell(command, cwd);
}

export function applyPatch(patch: string, cwd: string): AgentCall {
  const files = patch.split(/\r?\n/).flatMap((line) => FILE_HEADER.exec(line)?.[1] ?? []);
  if (files.length === 0) throw new UnclearCall("the patch names no file");
  const paths = files.map((file) => absolutePath(file, cwd));
  return edit(paths, [patch]);
}
