import type { KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { readSettingsFile } from "../manifest/file.js";
import { compileBundle, testBundle, withSources, type CompileOptions } from "./compile.js";
import { signBundle } from "./sign.js";

const SETTINGS_FILES = ["octroi/data.yaml", "octroi/data.yml"];

export interface BuiltBundle {
  archive: Buffer;
  /** About the settings file, each with its line. */
  warnings: string[];
}

export async function buildBundle(
  folder: string,
  key: KeyObject,
  options: CompileOptions,
): Promise<BuiltBundle> {
  const warnings = await checkSettingsAsWritten(folder);
  // Compiling comes before testing, so that a refused built-in such as http.send is never run.
  const files = await withSources(await compileBundle(folder, options), folder);
  await testBundle(folder);
  return { archive: await signBundle(files, key), warnings };
}

/** The file gives line numbers, and shows the spellings that `opa` would misread. */
async function checkSettingsAsWritten(folder: string): Promise<string[]> {
  const path = SETTINGS_FILES.map((name) => join(folder, name)).find((path) => existsSync(path));
  return path === undefined ? [] : (await readSettingsFile(await readFile(path, "utf8"))).warnings;
}
