import { readFile } from "node:fs/promises";
import { parse } from "yaml";
import type { z } from "zod";
import { messageOf } from "../typescript/src/errors.js";
import { describeFaults } from "./schema.js";

/** Reads a YAML file, and checks what `overlay` makes of it. No path is the same as an empty file. */
export async function readConfigFile<Schema extends z.ZodType>(
  path: string | undefined,
  schema: Schema,
  overlay = (file: unknown): unknown => file,
): Promise<z.output<Schema>> {
  try {
    const bytes = path ? await readFile(path) : Buffer.alloc(0);
    // PowerShell's `>` writes UTF-16.
    const saved = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8", { fatal: true }).decode(bytes);
    // The YAML parser doesn't treat a lone CR as a line break, so a comment would run to the end of the file.
    const config = overlay(parse(saved.replace(/\r\n?/g, "\n"), { merge: true }) ?? {});
    const parsed = schema.safeParse(config);
    if (!parsed.success) throw new Error(describeFaults(schema, config));
    return parsed.data;
  } catch (error) {
    // The rest of a YAML error quotes the file, which may hold a secret.
    throw new Error(`bad configuration${path ? ` (${path})` : ""}: ${messageOf(error).split(":\n")[0]}`);
  }
}
