import { realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, type Command, Option } from "commander";
import { serviceUrls } from "../../../clients/common/credentials.js";
import { AGENT_NAMES, type AgentName, FLAGS } from "../../../clients/hook/flags.js";
import { SETUPS } from "../../../clients/hook/setup/agents.js";
import { writeCodeCache } from "../../../clients/hook/setup/code-cache.js";
import { fetchSandbox, planSetup, type SetupRequest, writePlan } from "../../../clients/hook/setup/plan.js";
import { readRecord } from "../../../clients/hook/setup/record.js";
import { describePlan, hookStatus, onPath } from "../../../clients/hook/setup/status.js";
import { messageOf } from "../../errors.js";
import { repeated, subcommand } from "../help.js";
import { type Output, print, printWarnings } from "../output.js";

type SetupFlags = Record<string, string[] | undefined> & { managed?: true; write?: true };

const HOOK_FILE = fileURLToPath(new URL("../../hook/main.cjs", import.meta.url));

const flagOptions = () =>
  FLAGS.map(({ name, value, help }) =>
    new Option(`--${name} <${value}>`, help).argParser<string[]>(repeated),
  );
const agentArgument = () => new Argument("<agent>").choices(AGENT_NAMES);

export function addHookCommands(program: Command): void {
  const hook = subcommand(
    program,
    "hook",
    "Put a coding agent's own tools under policy",
    "setup codex --write",
  );
  // main.ts runs these itself. They are listed here for their help.
  for (const agent of AGENT_NAMES) {
    const description = `Decide the hook event of ${agent} on standard input. A deny, or any failure, exits 2.`;
    const command = subcommand(hook, agent, description, "< event.json");
    for (const option of flagOptions()) command.addOption(option);
  }

  const setup = subcommand(
    hook,
    "setup",
    "Print or write an agent's settings for the hook and its sandbox",
    "codex --write",
  )
    .addArgument(agentArgument())
    .option("--write", "merge them into the agent's settings, and keep the rest")
    .option("--managed", "settings for a fleet, which its users can't change")
    .action((agent: AgentName, flags: SetupFlags) =>
      (flags.write ? writeSettings : printSettings)(requestOf(agent, flags)),
    );
  for (const option of flagOptions()) setup.addOption(option);

  subcommand(
    hook,
    "status",
    "Say whether the hook and the sandbox are in force and current. Exits 1 if not.",
    "codex",
  )
    .addArgument(agentArgument())
    .option("--json", "print JSON")
    .action(printStatus);
}

function requestOf(agent: AgentName, flags: SetupFlags): SetupRequest {
  const managed = flags.managed === true;
  const given = flagOptions().flatMap((option, index) =>
    (flags[option.attributeName()] ?? []).flatMap((text) => [
      option.long!,
      FLAGS[index]!.value === "file" ? resolve(text) : text,
    ]),
  );
  // The command that a denial names has no flags, so it keeps those of the last setup.
  const earlier = given.length === 0 ? readRecord(SETUPS[agent].folder(managed))?.words.slice(4) : undefined;
  // The address is written out, so that nothing in the agent's environment can point the hook at another service.
  const hookFlags = earlier ?? (flags.url ? given : ["--url", serviceUrls(["enforcer"]), ...given]);
  return {
    agent,
    managed,
    folder: process.cwd(),
    words: [nodePath(), HOOK_FILE, "hook", agent, ...hookFlags],
  };
}

/** A package manager upgrades Node behind a link, and removes the old file. Some links last only as long as a shell. */
function nodePath(): string {
  const links = [...[process.argv0].filter(isAbsolute), ...onPath("node")].filter(
    (path) => path !== process.execPath && !/multishell|node_modules|\/xfs-|\/yarn--/.test(path),
  );
  return links.find((path) => realpathSync(path) === process.execPath) ?? process.execPath;
}

async function printSettings(request: SetupRequest): Promise<void> {
  const sandbox = await fetchSandbox(request).catch((error: unknown) =>
    printWarnings([
      `these settings hold no sandbox, because the service could not be asked: ${messageOf(error)}`,
    ]),
  );
  const plan = planSetup(request, sandbox ?? undefined, { isAlone: true });
  process.stdout.write(plan.main.text);
  console.error(
    `This belongs in ${plan.main.path}. Add --write to merge it there, with the files that go with it.`,
  );
}

async function writeSettings(request: SetupRequest): Promise<void> {
  const plan = planSetup(request, await fetchSandbox(request));
  writePlan(plan);
  writeCodeCache();
  const { title } = SETUPS[request.agent];
  const written = plan.files.filter(({ isChanged }) => isChanged).map(({ path }) => `Wrote ${path}`);
  const outcome =
    written.length > 0 ? [...written, `Start ${title} again.`] : [`${title}'s settings are current.`];
  print({}, plan, () => [...outcome, ...describePlan(request.agent, plan)]);
  if (!request.managed) printWarnings(SETUPS[request.agent].obstacles?.() ?? []);
}

async function printStatus(agent: AgentName, output: Output): Promise<void> {
  const status = await hookStatus(agent, process.cwd());
  const { faults, notes } = status;
  print(output, status, () => [...(faults.length > 0 ? faults : ["In force and current."]), ...notes]);
  if (faults.length > 0) process.exitCode = 1;
}
