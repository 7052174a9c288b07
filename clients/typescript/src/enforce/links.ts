// The service judges a path by its text, so the guard makes the text say where the path leads.
import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { codeOf } from "../errors.js";
import type { JsonObject } from "../messages.js";

const MAX_LINKS = 40;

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
  const real = await follow(normalized, { links: 0 });
  return real === normalized ? path : real;
}

/** Like realpath, for a path that may not exist yet. A write through a dangling link creates its target. */
async function follow(path: string, followed: { links: number }): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || path === dirname(path)) throw error;
  }
  const folder = await follow(dirname(path), followed);
  const entry = join(folder, basename(path));
  const target = await readlink(entry).catch(() => undefined);
  if (target === undefined) return entry;
  if (++followed.links > MAX_LINKS) throw new Error("too many links");
  return follow(isAbsolute(target) ? target : folder + sep + target, followed);
}
