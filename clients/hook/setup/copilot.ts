import { join } from "node:path";
import { homeFolder } from "../paths.js";
import type { AgentSetup } from "./agent-setup.js";
import { readSettings } from "./read.js";

const EVENTS = ["preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "userPromptSubmitted"];

const folder = (managed: boolean) =>
  managed ? "/etc/github-copilot" : process.env.COPILOT_HOME || join(homeFolder(), ".copilot");

/** VS Code reads a person's file too, but not a fleet's. */
export const copilotSetup: AgentSetup = {
  title: "Copilot CLI",
  minimumVersion: "1.0.102",
  folder,
  files({ managed, command, timeout }) {
    const on = [{ type: "command", bash: command, timeoutSec: timeout }];
    const settings = { version: 1, hooks: Object.fromEntries(EVENTS.map((event) => [event, on])) };
    const path = join(folder(managed), managed ? "policy.d" : "hooks", "octroi.json");
    return [{ path, format: "json", settings }];
  },
  obstacles() {
    const own = ["settings.json", "hooks/octroi.json"].map((name) => join(folder(false), name));
    const inProject = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];
    return [...own, ...inProject]
      .filter((path) => readSettings(path).disableAllHooks === true)
      .map((path) => `${path} sets disableAllHooks, so Copilot does not run the hook. Remove that.`);
  },
};
