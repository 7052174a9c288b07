import { existsSync } from "node:fs";
import { isObject, type SearchCommand } from "../../typescript/src/enforce/index.js";
import { eventText, UnclearCall } from "../event.js";
import { absolutePath, globFolders, homeFolder, repositoryOf } from "../paths.js";
import { textOf } from "../search/ripgrep.js";
import { type Agent, blockWith } from "./agent.js";
import * as calls from "./calls.js";
import type { ToolInput } from "./input.js";

/** Any other may be a remote agent, or the one that drives a browser. */
const OWN_AGENTS = ["generalist", "codebase_investigator", "cli_help"];

const fileOf = (input: ToolInput) => pathOf(input.text("file_path"), input.cwd);
const folderOf = (input: ToolInput) => pathOf(input.optionalText("dir_path") ?? ".", input.cwd);

export const gemini: Agent = {
  events: { before: ["BeforeTool"], after: ["AfterTool"] },
  tools: {
    run_shell_command: (input) => calls.shell(input.text("command"), folderOf(input)),
    read_file: (input) => calls.read(fileOf(input)),
    read_many_files(input) {
      const globs = input.texts("include");
      const folders = globs.flatMap((glob) => globFolders(glob, input.cwd));
      const endings = globs.map(calls.endingOf);
      const byEnding = endings.map((ending) => `--include=${ending ?? "*"}`);
      const byIgnoreFiles = ["--hidden", "--no-ignore-dot", "--no-ignore-global", "--no-ignore-parent"];
      const mayIgnore = !input.fields.file_filtering_options && heedsGitIgnore(input.cwd);
      const reader =
        endings.includes(undefined) && mayIgnore
          ? calls.reader("rg", byIgnoreFiles, [])
          : calls.reader("grep", byEnding, []);
      return calls.search(folders, undefined, reader);
    },
    write_file: (input) => calls.write(fileOf(input), input.text("content")),
    replace(input) {
      const path = fileOf(input);
      // If the old text is not found, a model works the edit out from the instruction.
      const changes = [input.text("old_string"), input.text("new_string"), ...input.texts("instruction")];
      // Gemini would search the workspace for a file whose path ends that way.
      if (path !== input.fields.file_path && changes[0] !== "" && !existsSync(path))
        throw new UnclearCall(`there is no ${path}; give the file's absolute path`);
      return calls.edit([path], changes);
    },
    grep_search(input) {
      const folder = folderOf(input);
      const include = input.peek("include_pattern");
      // Gemini may hand it to `git grep`, for which a colon starts a path from the top of the repository.
      if (include?.startsWith(":")) throw new UnclearCall("include_pattern must not start with a colon");
      const folders = [folder, ...(include ? globFolders(include, folder) : [])];
      return calls.search(folders, input.text("pattern"), ...readersOf(input, folder, include));
    },
    glob: (input) => calls.glob(input.text("pattern"), [folderOf(input)]),
    list_directory: (input) => calls.list(folderOf(input)),
    web_fetch(input) {
      const words = input.optionalText("prompt")?.split(/\s+/) ?? [];
      const urls = [...input.texts("url"), ...words.filter((word) => word.includes("://"))];
      return calls.fetchUrls(urls.flatMap(withRawGithubUrl));
    },
    google_web_search: (input) => calls.webSearch(input.text("query")),
    invoke_agent: (input) =>
      OWN_AGENTS.includes(input.peek("agent_name") ?? "") ? undefined : calls.remoteAgent(),
  },
  inert: [
    ...["description", "wait_for_previous", "delay_ms", "allow_multiple=false", "is_background=false"],
    ...["start_line", "end_line", "names_only", "context", "before", "after"],
    ...["max_matches_per_file", "total_max_matches"],
  ],
  mcpCall({ input, raw: { mcp_context: context } }) {
    if (!isObject(context)) return undefined;
    // Gemini adds this flag to every tool's schema, to order its own calls.
    const { wait_for_previous: waits, ...own } = input;
    const [server, name] = [eventText(context, "server_name"), eventText(context, "tool_name")];
    return { server, name, arguments: typeof waits === "boolean" ? own : input };
  },
  outcome({ raw: { tool_response: response } }) {
    const { llmContent, error } = isObject(response) ? response : { llmContent: response, error: undefined };
    return error ? { status: "error", result: { llmContent, error } } : { status: "ok", result: llmContent };
  },
  replace: blockWith,
};

/** Gemini runs ripgrep if it finds one, or else `git grep`. If git refuses the pattern, it runs `grep -r`. */
function readersOf(input: ToolInput, folder: string, include = ""): SearchCommand[] {
  const ignores = input.fields.no_ignore || !heedsGitIgnore(input.cwd) ? ["--no-ignore"] : [];
  const unusual = input
    .text("pattern")
    .replace(/\\[^\d]|\[\^?(?:a-z|A-Z|0-9|[\w .])+\]|\{\d\d?(?:,\d?\d?)?\}/g, "a");
  const gitMayRefuse = /^-|\(\?|[[{\\]|(?:^|[(|^$])[*+?]/.test(unusual) || !repositoryOf(folder);
  return [
    calls.reader("rg", [...ignores, `--glob=${include}`], [folder]),
    gitMayRefuse
      ? calls.reader("grep", [`--include=${include && (calls.endingOf(include) ?? "*")}`], [])
      : calls.reader("git grep", ["--untracked"], include ? ["--", include] : [], folder),
  ];
}

/** A line with `!` in .geminiignore brings back a file that git ignores. */
function heedsGitIgnore(cwd: string): boolean {
  const settings = [homeFolder(), cwd].map((folder) => textOf(`${folder}/.gemini/settings.json`)).join();
  return !/"respectGitIgnore"\s*:\s*false/.test(settings) && !/^\s*!/m.test(textOf(`${cwd}/.geminiignore`));
}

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
