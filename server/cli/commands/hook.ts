import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Argument, type Command, Option } from "commander";
import { serviceUrls } from "../../../clients/common/credentials.js";
import { AGENT_NAMES, type AgentName, FLAGS } from "../../../clients/hook/flags.js";
import { agentSettings } from "../../../clients/hook/setup.js";
import { repeated, subcommand } from "../help.js";

type SetupFlags = Record<string, string[] | undefined> & { managed?: true };

const flagOptions = () =>
  FLAGS.map(({ name, value, help }) =>
    new Option(`--${name} <${value}>`, help).argParser<string[]>(repeated),
  );

export function addHookCommands(program: Command): void {
  const hook = subcommand(program, "hook", "Put a coding agent's own tools under policy", "setup codex");
  // main.ts runs these itself. They are listed here for their help.
  for (const agent of AGENT_NAMES) {
    const description = `Decide the hook event of ${agent} on standard input. A deny, or any failure, exits 2.`;
    const command = subcommand(hook, agent, description, "< event.json");
    for (const option of flagOptions()) command.addOption(option);
  }

  const setup = subcommand(hook, "setup", "Print an agent's settings for the hook", "codex --managed")
    .addArgument(new Argument("<agent>").choices(AGENT_NAMES))
    .option("--managed", "settings for a fleet, which its users can't change")
    .action(printSettings);
  for (const option of flagOptions()) setup.addOption(option);
}

function printSettings(agent: AgentName, given: SetupFlags): void {
  // The address is written out, so that nothing in the agent's environment can point the hook at another service.
  const flags: SetupFlags = { ...given };
  flags.url ??= [serviceUrls(["enforcer"])];
  const flagWords = flagOptions().flatMap((option, index) =>
    (flags[option.attributeName()] ?? []).flatMap((text) => [
      option.long!,
      FLAGS[index]!.value === "file" ? resolve(text) : text,
    ]),
  );
  const { file, text } = agentSettings(agent, {
    words: [
      process.execPath,
      fileURLToPath(new URL("../../hook/main.cjs", import.meta.url)),
      "hook",
      agent,
      ...flagWords,
    ],
    approvalWait: flags.approvalWait?.at(-1),
    managed: given.managed === true,
  });
  process.stdout.write(text);
  console.error(`Add this to ${file}.`);
}
