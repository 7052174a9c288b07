import { join } from "node:path";
import { homeFolder } from "../paths.js";
import type { AgentSetup } from "./agent-setup.js";

const MANAGED = process.platform === "darwin" ? "/Library/Application Support/Cursor" : "/etc/cursor";

export const cursorSetup: AgentSetup = {
  title: "Cursor",
  minimumVersion: "3.9",
  folder: (managed) => (managed ? MANAGED : join(homeFolder(), ".cursor")),
  files({ folder, command, timeout }) {
    // Without `failClosed`, Cursor runs the call when a hook crashes or takes too long.
    const [before, other] = [[{ command, timeout, failClosed: true }], [{ command, timeout }]];
    const hooks = {
      ...{ preToolUse: before, beforeMCPExecution: before, beforeReadFile: before },
      ...{ postToolUse: other, postToolUseFailure: other, sessionStart: other },
    };
    return [{ path: join(folder, "hooks.json"), format: "json", settings: { version: 1, hooks } }];
  },
};
