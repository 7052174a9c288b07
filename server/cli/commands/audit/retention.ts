import type { Command } from "commander";
import type { Erased } from "../../../audit/retention/erase.js";
import type { Expired, Pruned } from "../../../audit/retention/prune.js";
import { type Output, print } from "../../output.js";
import { callService, serviceCommand } from "../../service.js";

export function addRetentionCommands(audit: Command): void {
  serviceCommand(audit, "prune", "Drop old days of the record, or only their payloads", "--before 400d")
    .option("--before <when>", "drop the whole UTC days before this: 400d, 2026-03-01 or an RFC 3339 time")
    .option(
      "--payloads-before <when>",
      "remove the arguments and results from before this, and keep the rows",
    )
    .action(async ({ json, ...body }: Output) => {
      if (Object.keys(body).length !== 1) throw new Error("give either --before or --payloads-before");
      const done = await callService<Pruned | Expired>("POST", "/v1/audit/prune", { body });
      print({ json }, done, () =>
        "days" in done ? describePruned(done) : `Removed the payloads from before ${done.before}.`,
      );
    });

  serviceCommand(
    audit,
    "erase",
    "Erase one subject's arguments and results; the rows stay",
    "--subject u-17 --tenant acme",
  )
    .requiredOption("--subject <id>", "whose")
    .option("--tenant <tenant>", "within this tenant")
    .option("--every-tenant", "also if several tenants have a subject with that id")
    .action(async ({ json, ...body }: Output) => {
      const erased = await callService<Erased>("POST", "/v1/audit/erase", { body });
      print({ json }, erased, () => `Erased ${erased.payloads} payloads and ${erased.approvals} approvals.`);
    });
}

function describePruned({ before, days, bundles }: Pruned): string[] {
  return [
    days.length > 0
      ? `Dropped the days before ${before}: ${days.join(", ")}.`
      : `No day is older than ${before}.`,
    ...(bundles.length > 0 ? [`Removed the bundles that nothing needs: ${bundles.join(", ")}.`] : []),
  ];
}
