import { type Agent, blockWith, mcpCallByName, resourceCall } from "./agent.js";
import * as calls from "./calls.js";

export const codex: Agent = {
  events: { before: ["PreToolUse"], after: ["PostToolUse"] },
  tools: {
    // The folder that the model asked for arrives as the event's `cwd`.
    Bash: (input) => calls.shell(input.text("command"), input.cwd),
    apply_patch: (input) => calls.applyPatch(input.text("command"), input.cwd),
    view_image: (input) => calls.read(input.path("path")),
  },
  inert: ["description", "detail"],
  mcpCall: ({ tool, input }) =>
    tool === "read_mcp_resource" ? resourceCall(input) : mcpCallByName(tool, /\W/g),
  outcome: ({ raw }) => ({ status: "ok", result: raw.tool_response }),
  replace: blockWith,
};
