import { requiredText, UnclearCall } from "../event.js";
import { absolutePath, realFolder } from "../paths.js";
import { type Agent, blockWith, mcpToolByName } from "./agent.js";

const FILE_HEADER = /^\p{White_Space}*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/su;

export const codex: Agent = {
  events: { before: "PreToolUse", after: ["PostToolUse"] },
  tools: {
    // The folder that the model asked for arrives as the event's `cwd`.
    Bash(input, cwd) {
      const command = requiredText(input, "command");
      return { name: "shell", arguments: { command, cwd: realFolder(cwd, command) } };
    },
    apply_patch(input, cwd) {
      const patch = requiredText(input, "command");
      const paths = filesOf(patch).map((file) => absolutePath(file, cwd));
      return { name: "edit", arguments: { paths: [...new Set(paths)], changes: [patch] } };
    },
    view_image: (input, cwd) => ({
      name: "read",
      arguments: { path: absolutePath(requiredText(input, "path"), cwd) },
    }),
  },
  mcpTool: mcpToolByName,
  outcome: ({ raw }) => ({ status: "ok", result: raw.tool_response }),
  replace: blockWith,
};

/** Codex trims a line before it looks for a header, so an indented one counts too. */
function filesOf(patch: string): string[] {
  const files = patch.split(/\r?\n/).flatMap((line) => FILE_HEADER.exec(line)?.[1] ?? []);
  if (files.length === 0) throw new UnclearCall("the patch names no file");
  return files;
}
