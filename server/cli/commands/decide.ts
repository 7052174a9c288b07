import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import type { Decision } from "../../decision/answer.js";
import { type Output, print } from "../output.js";
import { callService, serviceCommand } from "../service.js";

export function addDecideCommand(program: Command): void {
  serviceCommand(
    program,
    "decide <file>",
    "Ask for one decision; - reads the request from standard input",
    "octroi decide request.json",
  )
    .option("--fail-on-deny", "exit 1 if the answer is a deny")
    .action(async (file: string, options: Output & { failOnDeny?: boolean }) => {
      const body = await (file === "-" ? buffer(process.stdin) : readFile(file));
      const decision = await callService<Decision>("POST", "/v1/decide", { body });
      print(options, decision, () => [
        `${decision.allow ? "allow" : "deny"} (decision ${decision.decisionId}, revision ${decision.revision ?? "none"})`,
        ...decision.reasons.map(({ code, message }) => `  ${code}: ${message}`),
        ...(decision.allow ? [`  arguments: ${JSON.stringify(decision.arguments)}`] : []),
      ]);
      if (options.failOnDeny && !decision.allow) process.exitCode = 1;
    });
}
