import { Command } from "commander";
import { version } from "../../clients/common/version.js";
import { addApprovalCommands } from "./commands/approval.js";
import { addEvidenceCommands } from "./commands/audit/evidence.js";
import { addExportCommand } from "./commands/audit/export.js";
import { addRetentionCommands } from "./commands/audit/retention.js";
import { addSearchCommands } from "./commands/audit/search.js";
import { addUsageCommand } from "./commands/audit/usage.js";
import { addBundleFileCommands } from "./commands/bundle-files.js";
import { addDecideCommand } from "./commands/decide.js";
import { addHookCommands } from "./commands/hook.js";
import { addIncidentCommands } from "./commands/incident.js";
import { addLoginCommands } from "./commands/login.js";
import { addManifestCommands } from "./commands/manifest.js";
import { addPolicyCommands } from "./commands/policy.js";
import { addProxyCommand } from "./commands/proxy.js";
import { addSimulationCommands } from "./commands/simulation.js";
import { addRolloutCommands } from "./commands/rollout.js";
import { addServeCommand } from "./commands/serve.js";
import { addSessionCommands } from "./commands/session.js";
import { addTokenCommands } from "./commands/token.js";
import { subcommand } from "./help.js";

export const program = new Command("octroi")
  .description("The gate between an AI agent and its tools.")
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the options and an example.")
  .addHelpText("after", "\nExample:\n  octroi serve --dev");

addServeCommand(program);
addProxyCommand(program);
addHookCommands(program);
addManifestCommands(program);
addPolicyCommands(program);
const bundle = subcommand(
  program,
  "bundle",
  "Build, verify and roll out signed policy",
  "push policy.tar.gz",
);
addBundleFileCommands(program, bundle);
addRolloutCommands(bundle);
addSimulationCommands(bundle);
addLoginCommands(program);
addSessionCommands(program);
addTokenCommands(program);
addDecideCommand(program);
const audit = subcommand(
  program,
  "audit",
  "Search, verify, export and prune the record",
  "search --since 1h",
);
addSearchCommands(audit);
addUsageCommand(audit);
addExportCommand(audit);
addEvidenceCommands(audit);
addRetentionCommands(audit);
addApprovalCommands(program);
addIncidentCommands(program);
