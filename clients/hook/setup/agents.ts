import type { AgentName } from "../flags.js";
import type { AgentSetup } from "./agent-setup.js";
import { claudeCodeSetup } from "./claude-code.js";
import { codexSetup } from "./codex.js";
import { copilotSetup } from "./copilot.js";
import { cursorSetup } from "./cursor.js";
import { geminiSetup } from "./gemini.js";

export const SETUPS: Record<AgentName, AgentSetup> = {
  "claude-code": claudeCodeSetup,
  codex: codexSetup,
  gemini: geminiSetup,
  copilot: copilotSetup,
  cursor: cursorSetup,
};
