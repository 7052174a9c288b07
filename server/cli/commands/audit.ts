import type { Command } from "commander";

export function addAuditCommands(program: Command): void {
  program.command("audit").description("Search, verify, export and prune the record");
}
