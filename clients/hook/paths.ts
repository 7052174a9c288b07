// The paths in an agent's call. The hook can't normalize them for the tool, so it refuses one with two readings.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { UnclearCall } from "./event.js";

const MAX_ALTERNATIVES = 256;
const MAX_GLOB_LENGTH = 1024;
const WILDCARD = /[*?[\]{}()\\]/;

/** `text` made absolute. The service checks and tidies the rest of its spelling. */
export function absolutePath(text: string, cwd: string): string {
  if (text === "" || text !== text.trim())
    throw new UnclearCall("a path is empty, or has a space at one end");
  if (/^(?:~|[a-z][a-z\d+.-]*:\/)/i.test(text)) throw new UnclearCall(`write ${text} as an absolute path`);
  // After a link, `..` leads one way on disk and another in text.
  const climbs = /^(?:\.\.?(?:\/|$))*/.exec(text)![0];
  if (text.slice(climbs.length).split("/").includes("..")) throw new UnclearCall(`write ${text} without ..`);
  return text.startsWith("/") ? text : join(realFolder(cwd, text), text);
}

/** The real path of a working folder, from which `text` is read. */
export function realFolder(cwd: string, text = ""): string {
  const real = realOrGone(cwd);
  if (real !== join(cwd, ".") && /(?<![\w.])\.\.(?![\w.])/.test(text.replace(/["'\\$\n]/g, "")))
    throw new UnclearCall(`${cwd} is a link, so .. has two meanings there; use absolute paths`);
  return real;
}

/** What the agent's shell takes `~` for. */
export function homeFolder(): string {
  return realOrGone(process.env.HOME || homedir());
}

/** An agent may still stand in a folder that was removed, and needs its next call to get out. */
function realOrGone(folder: string): string {
  return existsSync(folder)
    ? realpathSync.native(folder)
    : join(realOrGone(dirname(folder)), basename(folder));
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
}

/** The folders that a glob starts from: `/etc` for `/etc/*`, whichever folder the call names. */
export function globFolders(glob: string, folder: string): string[] {
  if (glob.length > MAX_GLOB_LENGTH) throw new UnclearCall(`a glob has over ${MAX_GLOB_LENGTH} characters`);
  const folders = alternativesOf(glob).map((alternative) => {
    const segments = alternative.split("/");
    const wild = segments.findIndex((segment) => WILDCARD.test(segment));
    const rest = segments.splice(wild < 0 ? segments.length : wild);
    if (rest.some((segment) => segment.replace(/[[\]\\]/g, "") === ".." || /\{.*\.\./.test(segment)))
      throw new UnclearCall(`write ${glob} without ..`);
    return absolutePath(segments.join("/") || (alternative.startsWith("/") ? "/" : "."), folder);
  });
  return [...new Set(folders)];
}

export function alternativesOf(glob: string): string[] {
  const pending = [glob];
  const done: string[] = [];
  for (const text of pending) {
    const group = /\{([^{}]*,[^{}]*)\}/.exec(text);
    if (!group) done.push(text);
    for (const choice of group?.[1]!.split(",") ?? [])
      pending.push(text.slice(0, group!.index) + choice + text.slice(group!.index + group![0].length));
    if (pending.length > MAX_ALTERNATIVES) throw new UnclearCall(`${glob} has too many alternatives`);
  }
  // Escapes and nested ranges are read differently from one library to the next.
  if (glob.includes("{") && (glob.includes("\\") || done.some((text) => /\{.*,.*\}/.test(text))))
    throw new UnclearCall(`write ${glob} with plain braces, or none`);
  return done;
}

/** The top of the git repository that holds `folder`, which git commands reach from anywhere inside it. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}
