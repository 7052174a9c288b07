// Where a path leads on this machine's disk.
import { readdir, readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { codeOf } from "../errors.js";
import type { JsonObject } from "../messages.js";
import { fold, isAscii } from "./names.js";

/** Links followed and other spellings tried, for one path. */
const MAX_DETOURS = 40;

export class UnresolvedPath extends Error {}

/** `args` with the links resolved in each named argument that is an absolute path or a list of them. */
export async function resolveLinks(args: JsonObject, names: readonly string[]): Promise<JsonObject> {
  const resolved = { ...args };
  for (const name of names.filter((name) => Object.hasOwn(args, name))) {
    const value = args[name];
    try {
      resolved[name] = await (Array.isArray(value)
        ? Promise.all(value.map(resolvePath))
        : resolvePath(value));
    } catch {
      throw new UnresolvedPath(`the path in /${name} cannot be resolved`);
    }
  }
  return resolved;
}

async function resolvePath(path: unknown): Promise<unknown> {
  if (typeof path !== "string" || !isAbsolute(path)) return path;
  const normalized = resolve(path);
  const [real] = await realPaths(normalized);
  return real === normalized ? path : real;
}

/**
 * Like realpath, for an absolute path that may not exist yet. The first result is for the path as it is spelled.
 * The others are for entries that a tool may take for the same name, such as its other Unicode form.
 */
export async function realPaths(
  path: string,
  spellings = folderSpellings(),
  detours = { count: 0 },
): Promise<string[]> {
  const existing = isAscii(path) && (await ifExists(realpath(path)));
  if (existing || path === dirname(path)) return [existing || path];
  const found: string[] = [];
  for (const folder of await realPaths(dirname(path), spellings, detours)) {
    for (const [index, name] of (await spellings(folder, basename(path))).entries()) {
      const entry = join(folder, name);
      const real = await ifExists(realpath(entry));
      // A write through a dangling link creates its target.
      const target = real ? undefined : await readlink(entry).catch(() => undefined);
      if ((index > 0 || target) && ++detours.count > MAX_DETOURS) throw new UnresolvedPath("too many links");
      if (target)
        found.push(
          ...(await realPaths(isAbsolute(target) ? target : folder + sep + target, spellings, detours)),
        );
      else found.push(real ?? entry);
    }
  }
  return found;
}

/** A name, and then the other entries of its folder that fold to the same text. */
export type Spellings = (folder: string, name: string) => Promise<string[]>;

/** It lists each folder once, so it serves one call. */
export function folderSpellings(): Spellings {
  const folders = new Map<string, Map<string, string[]>>();
  return async (folder, name) => {
    if (isAscii(name) && (await ifExists(realpath(join(folder, name))))) return [name];
    if (!folders.has(folder)) {
      const byFold = new Map<string, string[]>();
      // A tool can't look for another spelling in a folder that can't be listed.
      for (const entry of await readdir(folder).catch(() => []))
        byFold.set(fold(entry), [...(byFold.get(fold(entry)) ?? []), entry]);
      folders.set(folder, byFold);
    }
    return [...new Set([name, ...(folders.get(folder)!.get(fold(name)) ?? [])])];
  };
}

export async function ifExists<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
