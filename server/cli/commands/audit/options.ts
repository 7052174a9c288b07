import { type Command, InvalidArgumentError } from "commander";

export type Query = Record<string, string | undefined>;

export function withSpan(command: Command): Command {
  return command
    .option("--since <when>", "from then on: 7d, 2026-03-01 or an RFC 3339 time")
    .option("--until <when>", "before then");
}

export function withFilters(command: Command): Command {
  return withSpan(command)
    .option("--subject <id>", "made for this subject")
    .option("--agent <name>", "made by this agent")
    .option("--tenant <tenant>", "within this tenant")
    .option("--server <name>", "to this MCP server")
    .option("--tool <name>", "to this tool")
    .option("--kind <kind>", "read, write or destructive")
    .option("--session <id>", "within this session")
    .option("--allow [true|false]", "allowed, or with false, denied")
    .option("--reason <code>", "with this decisive reason")
    .option("--grant <id>", "that this grant allowed, or put to a person")
    .option("--would-deny [code]", "allowed only because the server observes; with a code, for that reason")
    .option(
      "--target <value>",
      "that could reach this file or folder, or on this host, table, recipient or program",
    )
    .option("--argument <pointer=value>", "with this argument, as sent or normalized: /path=/srv/q3.txt")
    .option("--unfinished", "allowed, with no outcome");
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}
