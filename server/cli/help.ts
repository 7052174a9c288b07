import type { Command } from "commander";

/** Adds a subcommand. Its help has an example: the command's own name, followed by `operands`. */
export function subcommand(parent: Command, usage: string, description: string, operands = ""): Command {
  const command = parent.command(usage).description(description);
  return command.addHelpText("after", `\nExample:\n  ${fullName(command)} ${operands}`.trimEnd());
}

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** Collects the values of an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
