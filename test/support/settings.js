import { checkSettings, parseSettingsFile } from "../../server/authoring/yaml/settings-file.js";

/** Checks the text of a data.yaml as a build does. `warnings` has every finding, the errors too. */
export async function readSettingsFile(text) {
  const written = parseSettingsFile(text);
  const { errors, warnings } = await checkSettings(written);
  return { settings: written.value, errors, warnings: [...errors, ...warnings] };
}
