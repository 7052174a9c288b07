// The commands that start a policy folder and keep its manifest in step with real servers.
import { join } from "node:path";
import type { Command } from "commander";
import { OctroiError } from "../../errors.js";
import type { JsonObject } from "../../json/value.js";
import { subcommand } from "../help.js";
import { print, printWarnings, type Output } from "../output.js";

const SETTINGS_FILE = "octroi/data.yaml";

interface ServerOptions {
  server: string;
  upstream?: string;
}

interface DiffOptions extends ServerOptions, Output {
  ignoreUnlisted?: boolean;
}

export function addManifestCommands(program: Command): void {
  subcommand(program, "init <dir>", "Copy the policy pack into a folder, ready to edit", "policy")
    .option("--upgrade", "replace the pack's files in an existing folder, and leave yours alone")
    .action((folder: string, options: { upgrade?: boolean }) => (options.upgrade ? upgrade : init)(folder));

  const manifest = subcommand(
    program,
    "manifest",
    "List a server's tools for the policy, and watch for drift",
    "draft --server files -- mcp-server-filesystem /srv",
  );
  const withServer = (command: Command) =>
    command
      .requiredOption("--server <name>", "the server's name in the settings")
      .option("--upstream <url>", "a Streamable HTTP server, in place of a command");

  withServer(
    subcommand(
      manifest,
      "draft [command...]",
      "Print a server's tools as settings to review",
      "--observe --server files -- mcp-server-filesystem /srv > policy/octroi/data.yaml",
    ),
  )
    .usage("--server NAME [--observe] (-- COMMAND... | --upstream URL)")
    .option("--observe", "fill in each guess and set `mode: observe`, so that the draft builds as it is")
    .action(draft);

  withServer(
    subcommand(
      manifest,
      "diff [operands...]",
      "Show how a server has drifted from the settings in DIR (default: here) or in a file, and fail if it has",
      "policy --server files -- mcp-server-filesystem /srv",
    ),
  )
    .usage("[DIR] --server NAME [options] (-- COMMAND... | --upstream URL)")
    .option("--ignore-unlisted", "pass over tools that the settings leave out")
    .option("--json", "print JSON")
    .action(diff);
}

async function init(folder: string): Promise<void> {
  const { copyPack } = await import("../../authoring/init.js");
  await copyPack(folder);
  console.log(
    `Copied the policy pack. Edit ${join(folder, SETTINGS_FILE)}, then run \`octroi bundle build\`.`,
  );
}

async function upgrade(folder: string): Promise<void> {
  const { upgradePack } = await import("../../authoring/upgrade.js");
  const { written, kept } = await upgradePack(folder);
  printWarnings(
    kept.map((path) => `${path} is your edited copy of a file of the pack, and is no longer used`),
  );
  console.log(
    written.length === 0
      ? "The policy pack is up to date."
      : `Upgraded the policy pack: wrote ${written.length} of its files. Now run \`octroi bundle build\`.`,
  );
}

async function draft(command: string[], options: ServerOptions & { observe?: boolean }): Promise<void> {
  const { draftManifest } = await import("../../authoring/draft/draft.js");
  process.stdout.write(draftManifest(options.server, await listTools(command, options), options));
}

async function diff(operands: string[], options: DiffOptions): Promise<void> {
  const { describeDrift, findDrift, listedTools } = await import("../../authoring/draft/drift.js");
  // Commander joins the operands on both sides of `--`.
  const command = process.argv.includes("--") ? process.argv.slice(process.argv.indexOf("--") + 1) : [];
  const [location = ".", ...stray] = operands.slice(0, operands.length - command.length);
  if (stray.length > 0) throw new OctroiError("usage", "put -- before the server's command");
  const listed = await listedTools(location, options.server);
  const drift = findDrift(listed, await listTools(command, options)).filter(
    ({ change }) => !(options.ignoreUnlisted && change === "unlisted"),
  );
  print(options, { drift }, () =>
    drift.length > 0 ? drift.flatMap(describeDrift) : "The server matches the manifest.",
  );
  if (drift.length > 0) process.exitCode = 1;
}

async function listTools(command: string[], { upstream }: ServerOptions): Promise<JsonObject[]> {
  if (command.length > 0 === (upstream !== undefined)) {
    throw new OctroiError("usage", "name the server once: either -- COMMAND... or --upstream URL");
  }
  const { listUpstreamTools } = await import("../../../clients/proxy/list-tools.js");
  const server = upstream === undefined ? { command } : { url: upstream };
  const tools = (await listUpstreamTools(server)) as JsonObject[];
  const names = tools.map(({ name }) => name);
  if (names.some((name) => typeof name !== "string") || new Set(names).size < names.length) {
    throw new OctroiError("invalid_listing", "the server lists a tool with no name, or one name twice");
  }
  return tools;
}
