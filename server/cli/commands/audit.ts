import type { Command } from "commander";
import { addEvidenceCommands } from "./audit/evidence.js";
import { addExportCommand } from "./audit/export.js";
import { addRetentionCommands } from "./audit/retention.js";
import { addSearchCommands } from "./audit/search.js";

export function addAuditCommands(program: Command): void {
  const audit = program.command("audit").description("Search, verify, export and prune the record");
  addSearchCommands(audit);
  addExportCommand(audit);
  addEvidenceCommands(audit);
  addRetentionCommands(audit);
}
