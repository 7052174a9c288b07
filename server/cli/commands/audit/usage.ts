import type { Command } from "commander";
import type { UsageReport } from "../../../admin/usage.js";
import { type Output, print, printWarnings, table } from "../../output.js";
import { readReport } from "../../progress.js";
import { requestService, serviceCommand } from "../../service.js";

export function addUsageCommand(audit: Command): void {
  serviceCommand(
    audit,
    "usage",
    "List grants by their use, who used which server, and the enforcers that have gone quiet",
    "--since 90d",
  )
    .option("--since <when>", "an age such as 7d, a day, or RFC 3339", "90d")
    .option("--quiet <duration>", "how long an enforcer may ask nothing before it is listed", "7d")
    .action(async ({ json, ...query }: Output & { since: string; quiet: string }) => {
      const report = await readReport<UsageReport>(await requestService("GET", "/v1/audit/usage", { query }));
      if (report.truncated) printWarnings(["a list is too long to be whole: give a later --since"]);
      print({ json }, report, () => describeUsage(report));
    });
}

function describeUsage({ decisions, firstCall, grants, servers, quietSince, quiet }: UsageReport): string[] {
  const use = {
    CALLS: (it: { calls: number }) => it.calls,
    "LAST CALL": (it: { lastCall?: string }) => it.lastCall,
  };
  const section = (title: string, lines: string[]): string[] => ["", title, ...lines.map((it) => `  ${it}`)];
  const unused = grants.filter(({ calls }) => calls === 0).length;
  return [
    firstCall
      ? `Decisions read: ${decisions}, the oldest of ${firstCall}`
      : "No decision is on record in that time.",
    ...section(`Grants (${unused} unused)`, table(grants, "None.", { GRANT: (it) => it.grant, ...use })),
    ...section(
      "Who used which server",
      table(servers, "Nobody.", {
        SERVER: (it) => it.server,
        TENANT: (it) => it.tenant,
        SUBJECT: (it) => it.subject,
        ...use,
      }),
    ),
    ...section(
      `Enforcers that have asked nothing since ${quietSince}`,
      table(quiet, "None.", {
        NAME: (it) => it.name,
        TENANT: (it) => it.tenant,
        TOKEN: (it) => it.token ?? "signed in",
        ...use,
      }),
    ),
  ];
}
