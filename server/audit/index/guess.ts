// What a call seems to name, where no target says so: it was stopped early, or runs a program that is not described.
import type { Call, Environment } from "../../call.js";
import { valueAt } from "../../json/pointer.js";
import { isJsonObject, type JsonObject } from "../../json/value.js";
import type { CommandFacts } from "../../targets/command/facts.js";
import { createReport, UNKNOWN_FOLDER } from "../../targets/command/report.js";
import { readScript } from "../../targets/command/script.js";
import { compileTable } from "../../targets/command/table.js";
import { guessPath } from "../../targets/file/path.js";

/** How a call reaches a path that it does not name. */
export interface IndirectReach {
  by: "glob" | "folder" | "spelling";
  name: string;
}

export interface Named {
  /** A path if it starts with a slash. With `glob`, the folder above the first wildcard. */
  name: string;
  glob?: string;
  recursive?: boolean;
  through?: IndirectReach;
}

const COMMAND_MEMBER = /^(?:.*command(?:s|_?line)?|cmd|script|argv)$/i;
/** A name that is decoded from a command or a `file:` URL may not be in the payload as it is. One of these words is. */
export const DECODED_AFTER = ["command", "cmd", "script", "argv", "file:"];
const FOLDER_MEMBER = /^(?:cwd|work(?:ing)?_?dir(?:ectory)?)$/i;
const WEB_URL = /^(?:http|ws|ftp)s?:\/\/([^/?#\\]{1,300})(?:[/?#\\]|$)/i;
const ADDRESS = /^[^\s@:/]+@[^\s@:/]+$/;
/** Brackets with a space in them are prose or a mask. */
const WILDCARD = /[*?]|\[[^\s[\]]+\]/;
/** A URL, or the text between the signs that a shell or a program may put around a path. */
const PIECE = /\b\w{2,5}:\/\/[^\s"'`;|()<>]+|[^\s"'`;&|(){}<>=,:@\\]+/g;

/** A search parses many commands, so it parses only the start of each. The rest is searched as text. */
const MAX_PARSED_LENGTH = 8192;
const MAX_COMMAND_LENGTH = 100_000;
const MAX_TEXT_LENGTH = 4096;
const MAX_FOLDERS = 8;
/** A call that spells more paths than this counts as reaching every file. */
const MAX_PATHS = 3000;
const NO_PROGRAMS = compileTable({});

/** The targets of the arguments that look like commands, read as if no program were described. */
export function commandsIn(request: Partial<Call> | undefined): JsonObject[] {
  const commands: string[] = [];
  eachText(request?.action?.arguments, (text, member) => COMMAND_MEMBER.test(member) && commands.push(text));
  const script = commands.join("\n");
  if (script === "") return [];
  const [start = UNKNOWN_FOLDER, home] = [workingFolder(request), request!.environment?.home];
  const describeFile = (use: object) => [{ type: "file", ...use }];
  const report = createReport({ table: NO_PROGRAMS, start, tops: [], home, describeFile });
  try {
    readScript(script.slice(0, MAX_PARSED_LENGTH), [start], report, home);
  } catch {
    // It is too large or too deep to read to its end. Its text is searched all the same.
  }
  return report.targets;
}

export function workingFolder({ action, environment }: Partial<Call> = {}): string | undefined {
  const member = Object.keys(action?.arguments ?? {}).find((name) => FOLDER_MEMBER.test(name));
  const named = member && action!.arguments![member];
  const folder = typeof named === "string" ? named : environment?.cwd;
  return folder && guessPath(folder, undefined, environment);
}

export function isUndescribed({ type, described, wrapper }: JsonObject): boolean {
  return type === "command" && !described && !wrapper;
}

/** The hosts, addresses and paths in `values` and in the words of the commands that are not described. */
export function guessedNames(values: unknown, targets: JsonObject[], request?: Partial<Call>): Named[] {
  const commands = targets.filter(({ type }) => type === "command") as CommandFacts[];
  // What a program is given may be a folder that it walks. The rest of a command only counts for the names in it.
  const [given, rest] = [new Set<string>(), new Set<string>()];
  for (const { args } of commands.filter((command) => isUndescribed(command) && command.program !== "cd"))
    for (const word of args) for (const piece of [word, ...piecesOf(word)]) given.add(piece);
  const sources = new Set(targets.map(({ from }) => from));
  eachText(values, (text, member) => {
    const isCommand = COMMAND_MEMBER.test(member) || (sources.size > 0 && sources.has(`/${member}`));
    if (!isCommand && (FOLDER_MEMBER.test(member) || text.length > MAX_TEXT_LENGTH || text.includes("\n")))
      return;
    if (!isCommand && commands.length === 0) given.add(text);
    for (const piece of piecesOf(text.slice(0, MAX_COMMAND_LENGTH))) if (!given.has(piece)) rest.add(piece);
  });
  const texts = [...given, ...rest];
  if (texts.length === 0) return [];
  const folders = foldersOf(targets, request);
  const names: Named[] = [];
  for (const text of texts) for (const name of hostsIn(text)) names.push({ name });
  if (texts.length * (folders.length || 1) > MAX_PATHS) return [...names, { name: "/", recursive: true }];
  for (const text of texts) addPaths(names, text, given.has(text), folders, request?.environment);
  return names;
}

/** Visits each string in a value, with the name of the nearest member that holds it. */
function eachText(value: unknown, visit: (text: string, member: string) => unknown, member = ""): void {
  if (typeof value === "string") visit(value, member);
  else if (Array.isArray(value)) for (const item of value) eachText(item, visit, member);
  else if (isJsonObject(value)) for (const name in value) eachText(value[name], visit, name);
}

/** A lone `/` or `*` inside a longer text is more likely arithmetic than a path. */
function piecesOf(text: string): string[] {
  const expanded = text.includes("$")
    ? text.replace(/\$(?:HOME\b|\{HOME\})/g, "~").replace(/\$(?:PWD\b|\{PWD\}|\(pwd\))/g, ".")
    : text;
  return expanded.match(PIECE)?.filter((piece) => /[\p{L}\p{N}]/u.test(piece)) ?? [];
}

/** Every folder that one of the commands may run in. */
function foldersOf(targets: JsonObject[], request?: Partial<Call>): string[] {
  // A command's first file is its working folder, which the server's root or any argument may have set.
  const first = targets.find(({ type, via }) => type === "file" && via === "command");
  const starts = [workingFolder(request), first?.access === "read" && !first.recursive && first.path];
  let folders = [...new Set(starts.filter((start) => typeof start === "string"))];
  for (const { program, args } of targets as CommandFacts[]) {
    if (program !== "cd" && program !== "pushd") continue;
    const [text = "~"] = args.slice(-1).map((word) => (word.includes("$") ? piecesOf(word)[0] : word));
    const entered = pathsOf(text, folders, request?.environment);
    folders = [...new Set([...entered, ...folders])].slice(0, MAX_FOLDERS);
  }
  return folders.flatMap((folder) => [folder, ...realPaths(folder, request?.environment)]);
}

function pathsOf(text: string, folders: string[], environment?: Environment): string[] {
  const home = environment?.home;
  const isAbsolute = /^(?:\/|file:)/i.test(text) || (home !== undefined && /^~(?:\/|$)/.test(text));
  const paths = (isAbsolute ? ["/"] : folders).map((cwd) => guessPath(text, undefined, { cwd, home }));
  return paths.filter((path) => path !== undefined);
}

/** Where the enforcer found that a path or a glob leads. */
function realPaths(path: string, environment?: Environment): string[] {
  const others = (valueAt(environment?.resolved, [path]) ?? []) as string[];
  return others.filter((other) => !other.startsWith(`${path}/`));
}

function hostsIn(text: string): string[] {
  const authority = WEB_URL.exec(text)?.[1];
  if (authority) return [authority.replace(/^.*@|\.?(?::\d*)?$/g, "")];
  return ADDRESS.test(text) ? [text, text.slice(text.indexOf("@") + 1)] : [];
}

function addPaths(
  names: Named[],
  text: string,
  recursive: boolean,
  folders: string[],
  environment?: Environment,
): void {
  if (WEB_URL.test(text) || text.startsWith("-") || text.includes("\n")) return;
  for (const path of pathsOf(text, folders, environment)) {
    const wildcard = WILDCARD.test(text) ? path.search(/\/[^/]*[*?[]/) : -1;
    const through = wildcard < 0 ? undefined : ({ by: "glob", name: path } as const);
    names.push({ name: path, recursive });
    if (through) names.push({ name: path.slice(0, wildcard) || "/", glob: path, recursive });
    for (const name of realPaths(path, environment)) names.push({ name, recursive, through });
  }
}
