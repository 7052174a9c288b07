import type { Command } from "commander";
import type { ApprovalPage } from "../../admin/approvals.js";
import type { Serialized } from "../../json/raw.js";
import type { ApprovalView } from "../../state/approvals.js";
import { subcommand } from "../help.js";
import { type Output, print, printWarnings } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";

const ANSWERS = { approve: "Let one waiting call run, once", refuse: "Refuse a waiting call" };

export function addApprovalCommands(program: Command): void {
  const approval = subcommand(program, "approval", "Answer the calls that wait for a person", "list");

  serviceCommand(approval, "list", "Show the waiting calls, exactly as they would run")
    .option("--all", "include those that were answered or have expired")
    .option("--find <text>", "only those whose subject, agent, server or tool has this text")
    .option("--limit <count>", "how many to show, up to 500", "100")
    .action(async (options: Output & { all?: boolean; find?: string; limit: string }) => {
      const query = { status: options.all ? "all" : undefined, find: options.find, limit: options.limit };
      const listed = await callService<ApprovalPage>("GET", "/v1/approvals", { query });
      print(options, listed, () =>
        listed.approvals.length > 0 ? listed.approvals.flatMap(describe) : "No call is waiting.",
      );
      if (listed.next)
        printWarnings([
          `only ${listed.approvals.length} of ${listed.total} are shown: use --find or --limit`,
        ]);
    });

  for (const [verb, description] of Object.entries(ANSWERS)) {
    serviceCommand(approval, `${verb} <id>`, description, 'ID --note "checked with the customer"')
      .option("--note <text>", "why, for the record")
      .action(async (id: string, options: Output & { note?: string }) => {
        const answered = await callService<ApprovalView>("POST", servicePath`/v1/approvals/${id}/${verb}`, {
          body: { note: options.note },
        });
        print(options, answered, () => describe(answered));
      });
  }
}

function describe(approval: Serialized<ApprovalView>): string[] {
  const needed = [approval.roles, ...(approval.andRoles ?? [])].map((roles) => roles.join(" or "));
  const { id, status, expiresAt, subject, action, environment, resource, grant, labels } = approval;
  return [
    `${id}  ${status}  (needs ${needed.join(", and ")}; expires ${expiresAt})`,
    `  subject:   ${subject.id}${subject.tenant ? ` of ${subject.tenant}` : ""}${subject.agent ? `, through ${subject.agent}` : ""}`,
    `  tool:      ${action.name}${environment?.server ? ` on ${environment.server}` : ""}`,
    `  arguments: ${JSON.stringify(action.arguments ?? {})}`,
    ...(resource ? [`  resource:  ${JSON.stringify(resource)}`] : []),
    ...(grant ? [`  grant:     ${grant}`] : []),
    ...(labels?.length ? [`  labels:    ${labels.join(", ")}`] : []),
  ];
}
