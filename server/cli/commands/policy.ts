// The commands that help to write a policy folder.
import { readdirSync } from "node:fs";
import { type Command, Option } from "commander";
import type { ToolQuery } from "../../analysis/catalog.js";
import { KINDS } from "../../call.js";
import { shippedPath } from "../../paths.js";
import { repeated, subcommand } from "../help.js";
import type { Output } from "../output.js";
import type { DiffFlags } from "./policy/diff.js";
import type { SuggestFlags } from "./policy/suggest.js";

export function addPolicyCommands(program: Command): void {
  const policy = subcommand(program, "policy", "Write and test a folder of policy", "test policy");

  subcommand(
    policy,
    "add <profile> <dir>",
    "Add the reviewed manifest of a well-known server to the folder, with example grants and cases",
    "github policy --role developer",
  )
    .option("--role <role>", "give the example grants to this role (repeatable; default: nobody)", repeated)
    .addHelpText("after", () => `\nProfiles: ${readdirSync(shippedPath("bundles/profiles")).join(", ")}`)
    .action(async (profile: string, folder: string, { role }: { role?: string[] }) => {
      const { addToPolicy } = await import("./policy/add.js");
      await addToPolicy(profile, folder, role);
    });

  subcommand(
    policy,
    "test <dir>",
    "Run the folder's *.cases.yaml files, with no service and no key (needs opa)",
    "policy",
  )
    .option("--strict", "fail on any warning that is not accepted")
    .option("--json", "print JSON")
    .action(async (folder: string, options: Output) => {
      const { testPolicy } = await import("./policy/test.js");
      await testPolicy(folder, options);
    });

  subcommand(
    policy,
    "diff [old] [new]",
    "List what a change widens and narrows, each with a call that shows it. Each is a folder (needs opa) or a bundle",
    "--active policy --fail-on-widening",
  )
    .option("--active", "in place of OLD: the service's active bundle")
    .option("--fail-on-widening", "exit with 1 for a widening, or for a change that can't be judged")
    .addOption(new Option("--format <format>", "markdown suits a pull request").choices(["text", "markdown"]))
    .addOption(
      new Option("--case", "print the calls as cases that expect NEW's answers").conflicts([
        "format",
        "json",
      ]),
    )
    .addOption(new Option("--json", "print JSON").conflicts("format"))
    .addHelpText(
      "after",
      "\nWith --active, it calls the service at OCTROI_URL, with a publisher's OCTROI_TOKEN.",
    )
    .action(async (old: string | undefined, next: string | undefined, flags: DiffFlags) => {
      const { diffPolicy } = await import("./policy/diff.js");
      await diffPolicy([old ?? [], next ?? []].flat(), flags);
    });

  subcommand(
    policy,
    "who <dir>",
    "List the roles and subjects that may call each tool, on what terms, with a call that shows it (needs opa)",
    "policy --kind write --target /srv/reports/q3.xlsx",
  )
    .option("--tool <name>", "only this tool, as NAME or SERVER/NAME")
    .addOption(new Option("--kind <kind>", "only the tools of this kind").choices(KINDS))
    .option(
      "--target <target>",
      "only calls that reach this path, table, host or address, or run this command",
    )
    .option("--json", "print JSON")
    .action(async (folder: string, flags: ToolQuery & Output) => {
      const { whoMay } = await import("./policy/who.js");
      await whoMay(folder, flags);
    });

  subcommand(
    policy,
    "suggest <dir>",
    "Print the least grants that cover the calls on record, for the tools that the folder lists (needs opa)",
    "policy --since 7d >> policy/octroi/data.yaml",
  )
    .option("--since <when>", "an age such as 7d, a day, or RFC 3339", "7d")
    .option("--until <when>", "the same (default: now)")
    .option("--server <name>", "only the calls to this server")
    .addHelpText(
      "after",
      "\nIt reads the record from the service at OCTROI_URL, with an auditor's OCTROI_TOKEN.",
    )
    .action(async (folder: string, flags: SuggestFlags) => {
      const { suggestPolicy } = await import("./policy/suggest.js");
      await suggestPolicy(folder, flags);
    });
}
