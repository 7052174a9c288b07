import type { Command } from "commander";

/** Adds a subcommand. Every one has an example in its help. */
export function subcommand(parent: Command, usage: string, description: string, example: string): Command {
  return parent.command(usage).description(description).addHelpText("after", `\nExample:\n  ${example}`);
}

/** Collects the values of an option that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
