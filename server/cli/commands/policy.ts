// The commands that help to write a policy folder.
import type { Command } from "commander";
import { subcommand } from "../help.js";
import type { Output } from "../output.js";

export function addPolicyCommands(program: Command): void {
  const policy = subcommand(
    program,
    "policy",
    "Write and test a folder of policy",
    "octroi policy test policy",
  );

  subcommand(
    policy,
    "test <dir>",
    "Run the folder's *.cases.yaml files, with no service and no key (needs opa)",
    "octroi policy test policy",
  )
    .option("--json", "print JSON")
    .action(async (folder: string, options: Output) => {
      const { testPolicy } = await import("./policy/test.js");
      await testPolicy(folder, options);
    });
}
