import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import type { Decision, Reason } from "../../call.js";
import type { Trial } from "../../decision/try.js";
import { neededRoles } from "../../state/approvals.js";
import { answerWord, type Output, print } from "../output.js";
import { callService, serviceCommand } from "../service.js";

export function addDecideCommand(program: Command): void {
  serviceCommand(
    program,
    "decide <file>",
    "Ask for one decision; - reads the request from standard input",
    "request.json",
  )
    .option("--dry-run", "only see what the answer would be: nothing is recorded, spent or sent for approval")
    .option("--fail-on-deny", "exit 1 if the answer is a deny")
    .action(async (file: string, options: Output & { dryRun?: boolean; failOnDeny?: boolean }) => {
      const body = await (file === "-" ? buffer(process.stdin) : readFile(file));
      const allowed = await (options.dryRun ? dryRun(body, options) : decide(body, options));
      if (options.failOnDeny && !allowed) process.exitCode = 1;
    });
}

async function decide(body: Buffer, options: Output): Promise<boolean> {
  const decision = await callService<Decision>("POST", "/v1/decide", { body });
  print(options, decision, () => [
    `${answerWord(decision)} (decision ${decision.decisionId}, revision ${decision.revision ?? "none"})`,
    ...decision.reasons.map(describeReason),
    ...(decision.arguments ? [`  arguments: ${JSON.stringify(decision.arguments)}`] : []),
  ]);
  return decision.allow;
}

async function dryRun(body: Buffer, options: Output): Promise<boolean> {
  const trial = await callService<Trial>("POST", "/v1/try", { body });
  const { would, approval, input } = trial;
  print(options, trial, () => [
    `would ${would.replace("_", " ")} (dry run, revision ${trial.revision ?? "none"})`,
    ...trial.reasons.map(describeReason),
    ...(approval ? [`  approval: by the role ${neededRoles(approval.roles, approval.and_roles)}`] : []),
    ...(would !== "deny" && input ? [`  arguments: ${JSON.stringify(input.action.arguments)}`] : []),
    ...trial.caveats.map((caveat) => `  note: ${caveat}`),
  ]);
  return would === "allow";
}

function describeReason({ code, message }: Reason): string {
  return `  ${code}: ${message}`;
}
