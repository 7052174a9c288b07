import type { Command } from "commander";
import { subcommand } from "../help.js";
import { addEvidenceCommands } from "./audit/evidence.js";
import { addExportCommand } from "./audit/export.js";
import { addRetentionCommands } from "./audit/retention.js";
import { addSearchCommands } from "./audit/search.js";

export function addAuditCommands(program: Command): void {
  const audit = subcommand(
    program,
    "audit",
    "Search, verify, export and prune the record",
    "octroi audit search --since 1h",
  );
  addSearchCommands(audit);
  addExportCommand(audit);
  addEvidenceCommands(audit);
  addRetentionCommands(audit);
}
