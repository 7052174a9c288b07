import { checkSettings, parseSettingsFile } from "../../server/authoring/yaml/settings-file.js";

/** Checks the text of a data.yaml as a build does. */
export async function readSettingsFile(text) {
  const written = parseSettingsFile(text);
  return { settings: written.value, warnings: (await checkSettings(written)).warnings };
}
