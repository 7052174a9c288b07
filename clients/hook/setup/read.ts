// Reads agents' settings. The hook does so at every command, so this loads nothing that edits them.
import { readFileSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { messageOf } from "../../typescript/src/errors.js";
import { isObject } from "../../typescript/src/json.js";
import type { JsonObject } from "../../typescript/src/messages.js";

/** Undefined if there is no such file. A byte order mark is dropped. */
export function readText(path: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw new Error(`${path} can't be read: ${messageOf(error)}`, { cause: error });
  }
}

/** A missing or empty file holds no settings. */
export function readSettings(path: string): JsonObject {
  const text = readText(path)?.trim();
  if (!text) return {};
  try {
    const settings: unknown = path.endsWith(".toml") ? parseToml(text) : JSON.parse(text);
    if (isObject(settings)) return settings;
  } catch {
    // A parser's message would quote the file, which may hold a secret.
  }
  throw new Error(`${path} can't be parsed`);
}

export function parseToml(text: string): JsonObject {
  try {
    // The parser's tables have no prototype, and would compare unequal to others.
    return plain(parse(text)) as JsonObject;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`line ${error.line}: ${error.message.split("\n")[0]}`, { cause: error });
  }
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!isObject(value) || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member)]));
}
