import { existsSync } from "node:fs";
import { isObject, type JsonObject } from "../../typescript/src/enforce/index.js";
import { optionalText, requiredText, UnclearCall } from "../event.js";
import { absolutePath, globFolders, realFolder } from "../paths.js";
import { type Agent, blockWith } from "./agent.js";

const fileOf = (input: JsonObject, cwd: string) => pathOf(requiredText(input, "file_path"), cwd);
const folderOf = (input: JsonObject, cwd: string) => pathOf(optionalText(input, "dir_path") ?? ".", cwd);

export const gemini: Agent = {
  events: { before: "BeforeTool", after: ["AfterTool"] },
  tools: {
    run_shell_command(input, cwd) {
      const command = requiredText(input, "command");
      return { name: "shell", arguments: { command, cwd: realFolder(folderOf(input, cwd), command) } };
    },
    read_file: (input, cwd) => ({ name: "read", arguments: { path: fileOf(input, cwd) } }),
    write_file: (input, cwd) => ({
      name: "write",
      arguments: { path: fileOf(input, cwd), content: requiredText(input, "content") },
    }),
    replace(input, cwd) {
      const path = fileOf(input, cwd);
      const changes = [requiredText(input, "old_string"), requiredText(input, "new_string")];
      // Gemini would search the workspace for a file whose path ends that way.
      if (path !== input.file_path && changes[0] !== "" && !existsSync(path))
        throw new UnclearCall(`there is no ${path}; give the file's absolute path`);
      return { name: "edit", arguments: { paths: [path], changes } };
    },
    grep_search(input, cwd) {
      const folder = folderOf(input, cwd);
      const include = optionalText(input, "include_pattern");
      // Gemini may hand it to `git grep`, for which a colon starts a path from the top of the repository.
      if (include?.startsWith(":")) throw new UnclearCall("include_pattern must not start with a colon");
      const paths = new Set([folder, ...(include ? globFolders(include, folder) : [])]);
      return { name: "search", arguments: { paths: [...paths], pattern: requiredText(input, "pattern") } };
    },
    glob(input, cwd) {
      const pattern = requiredText(input, "pattern");
      return { name: "list", arguments: { paths: globFolders(pattern, folderOf(input, cwd)), pattern } };
    },
    list_directory: (input, cwd) => ({ name: "list", arguments: { paths: [folderOf(input, cwd)] } }),
    web_fetch(input) {
      const words = optionalText(input, "prompt")?.split(/\s+/) ?? [];
      const urls = [optionalText(input, "url") ?? [], words.filter((word) => word.includes("://"))].flat();
      return { name: "fetch", arguments: { urls: urls.flatMap(withRawGithubUrl) } };
    },
    google_web_search: (input) => ({
      name: "web_search",
      arguments: { query: requiredText(input, "query") },
    }),
  },
  mcpTool: ({ raw: { mcp_context: context } }) =>
    isObject(context)
      ? { server: requiredText(context, "server_name"), name: requiredText(context, "tool_name") }
      : undefined,
  outcome({ raw: { tool_response: response } }) {
    const { llmContent, error } = isObject(response) ? response : { llmContent: response, error: undefined };
    return error ? { status: "error", result: { llmContent, error } } : { status: "ok", result: llmContent };
  },
  replace: blockWith,
};

/** Gemini decodes `%65` in a path, and drops a leading `@` if no file has that name. */
function pathOf(text: string, cwd: string): string {
  const path = absolutePath(text, cwd);
  if (/%[\da-f]{2}/i.test(path)) throw new UnclearCall(`${text} holds a percent-encoded character`);
  if (text.startsWith("@")) throw new UnclearCall(`write ${text} as an absolute path`);
  return path;
}

/** Gemini fetches a file's page on GitHub from another host. */
function withRawGithubUrl(text: string): string[] {
  const url = URL.parse(text);
  if (url?.hostname !== "github.com" || !url.pathname.includes("/blob/")) return [text];
  url.hostname = "raw.githubusercontent.com";
  url.pathname = url.pathname.replace(/^((?:\/[^/]+){2})\/blob\//, "$1/");
  return [text, url.href];
}
