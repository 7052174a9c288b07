// The settings in a policy folder.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { OctroiError } from "../../errors.js";
import {
  holdsSettings,
  MAIN_SETTINGS_FILE,
  parseSettingsFile,
  parseSettingsFiles,
  type WrittenSettings,
} from "../yaml/settings-file.js";
import { type PolicyFolder, readPolicyFolder, textOf } from "./folder.js";

/** The folder's settings, merged from all of its files, with the file and line of each. */
export function settingsOf(folder: PolicyFolder): WrittenSettings {
  return parseSettingsFiles(settingsTexts(folder));
}

/** The text of each file that holds settings, by its name. */
export function settingsTexts({ contents }: PolicyFolder): Map<string, string> {
  const files = [...contents].filter(([name, content]) => holdsSettings(name, content));
  return new Map(files.map(([name, content]) => [name, textOf(content)]));
}

/** The settings of a policy folder, or of one YAML file. */
export async function readSettingsAt(location: string): Promise<WrittenSettings> {
  const isFile = /\.ya?ml$/.test(location);
  if (!existsSync(isFile ? location : join(location, "octroi"))) {
    const file = isFile ? location : join(location, MAIN_SETTINGS_FILE);
    throw new OctroiError("no_settings", `${file} does not exist: name the policy folder`);
  }
  return isFile
    ? parseSettingsFile(await readFile(location, "utf8"))
    : settingsOf(await readPolicyFolder(location));
}
