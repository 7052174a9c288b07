import { join } from "node:path";
import { homeFolder } from "../paths.js";
import type { AgentSetup, SettingsFile } from "./agent-setup.js";

const MANAGED = process.platform === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";

/**
 * In a folder that the person has not trusted, Gemini runs only an extension's hooks, and under `--extensions` only
 * those of its settings. So the hook is in both. Gemini runs two hooks of one name and command once.
 */
export const geminiSetup: AgentSetup = {
  title: "Gemini CLI",
  minimumVersion: "0.72.0",
  folder: (managed) => (managed ? MANAGED : join(process.env.GEMINI_CLI_HOME || homeFolder(), ".gemini")),
  files({ folder, managed, command, timeout }) {
    const on = [
      { matcher: "*", hooks: [{ type: "command", name: "octroi", command, timeout: timeout * 1000 }] },
    ];
    const hooks = { BeforeTool: on, AfterTool: on };
    const settings = { hooksConfig: { enabled: true }, hooks };
    const main: SettingsFile = { path: join(folder, "settings.json"), format: "jsonc", settings };
    if (managed) return [main];
    const extension = join(folder, "extensions/octroi");
    const manifest = { name: "octroi", version: "1.0.0", description: "Asks Octroi before every tool call" };
    return [
      main,
      { path: join(extension, "gemini-extension.json"), format: "json", settings: manifest },
      { path: join(extension, "hooks/hooks.json"), format: "json", settings: { hooks } },
    ];
  },
};
