import type { KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { readSettingsFile } from "../manifest/file.js";
import { readSettings } from "../manifest/settings.js";
import { compileBundle, testBundle, withSources, type CompileOptions } from "./compile.js";
import { signBundle } from "./sign.js";

const SETTINGS_FILES = ["octroi/data.yaml", "octroi/data.yml"];

export interface BuiltBundle {
  archive: Buffer;
  warnings: string[];
}

/** Nothing is signed until every check has passed. */
export async function buildBundle(
  folder: string,
  key: KeyObject,
  options: CompileOptions,
): Promise<BuiltBundle> {
  const written = await checkSettingsAsWritten(folder);
  // Compiling comes before testing, so that a refused built-in such as http.send is never run.
  const files = await withSources(await compileBundle(folder, options), folder);
  const compiled = await readSettings(String(files.get("data.json")));
  await testBundle(folder);
  return { archive: await signBundle(files, key), warnings: (written ?? compiled).warnings };
}

/** The file gives line numbers, and shows the spellings that `opa` would misread. */
async function checkSettingsAsWritten(folder: string): Promise<{ warnings: string[] } | undefined> {
  const path = SETTINGS_FILES.map((name) => join(folder, name)).find((path) => existsSync(path));
  return path === undefined ? undefined : readSettingsFile(await readFile(path, "utf8"));
}
