import type { Command } from "commander";
import { stringify } from "yaml";
import type { ApprovalPage } from "../../admin/approvals.js";
import type { Serialized } from "../../json/raw.js";
import { type ApprovalView, neededRoles } from "../../state/approvals.js";
import { proposalOf, type Run } from "../../targets/proposal.js";
import { subcommand } from "../help.js";
import { type Output, print, printWarnings } from "../output.js";
import { callService, serviceCommand, servicePath } from "../service.js";

type Shown = Serialized<ApprovalView>;
type ListOptions = Output & { all?: boolean; lasting?: boolean; find?: string; limit: string };

const ANSWERS = {
  approve: "Let one waiting call run once, or open its grant for a while",
  refuse: "Refuse a waiting call",
  end: "End a lasting approval early",
};

export function addApprovalCommands(program: Command): void {
  const approval = subcommand(program, "approval", "Answer the calls that wait for a person", "list");

  serviceCommand(approval, "list", "Show the waiting calls, exactly as they would run")
    .option("--lasting", "show the lasting approvals in force instead")
    .option("--all", "include those that were answered or have expired")
    .option("--find <text>", "only those whose subject, tenant, agent, session, server or tool has this text")
    .option("--limit <count>", "how many to show, up to 500", "100")
    .action(list);

  serviceCommand(approval, "show <id>", "Show one request, and the grant that --for would open", "ID").action(
    async (id: string, options: Output) => {
      const shown = await callService<ApprovalView>("GET", servicePath`/v1/approvals/${id}`);
      print(options, shown, () => describe(shown));
    },
  );

  for (const [verb, description] of Object.entries(ANSWERS)) {
    const command = serviceCommand(
      approval,
      `${verb} <id>`,
      description,
      'ID --note "checked with the customer"',
    );
    if (verb === "approve")
      command.option(
        "--for <duration>",
        "open the whole grant to the subject, such as 2d, within its approval.lasts",
      );
    command
      .option("--note <text>", "why, for the record")
      .action(async (id: string, { json, ...body }: Output) => {
        const answered = await callService<ApprovalView>("POST", servicePath`/v1/approvals/${id}/${verb}`, {
          body,
        });
        print({ json }, answered, () => describe(answered));
      });
  }
}

async function list({ all, lasting, find, limit, ...output }: ListOptions): Promise<void> {
  const status = lasting ? "lasting" : all ? "all" : undefined;
  const listed = await callService<ApprovalPage>("GET", "/v1/approvals", { query: { status, find, limit } });
  const none = find ? "No request matches." : lasting ? "No approval is lasting." : "No call is waiting.";
  print(output, listed, () => (listed.approvals.length > 0 ? listed.approvals.flatMap(describe) : none));
  if (listed.next)
    printWarnings([`only ${listed.approvals.length} of ${listed.total} are shown: use --find or --limit`]);
}

function describe(approval: Shown): string[] {
  const { id, status, expiresAt, subject, action, environment, resource, grant, labels } = approval;
  const { reach, doubts, edits, command, rest } = proposalOf(approval);
  const through = subject.agent ? `, through ${subject.agent}` : "";
  const facts = {
    subject: `${subject.id}${subject.tenant ? ` of ${subject.tenant}` : ""}${through}`,
    tool: `${action.name}${environment?.server ? ` on ${environment.server}` : ""}`,
    ...reach,
    caution: doubts,
    // Each line of a text has a sign before it, so that none can pose as a fact.
    edit: edits.flatMap(({ file, mode, runs }) => [`${file} (${mode})`, ...runs.flatMap(describeRun)]),
    command: command?.split("\n").map((line) => `| ${line}`),
    arguments: (Object.keys(rest).length > 0 || !(command ?? edits[0])) && JSON.stringify(rest),
    resource: resource && JSON.stringify(resource),
    grant,
    labels: labels?.join(", "),
    answered: approval.decidedBy && `by ${approval.decidedBy} at ${approval.decidedAt}`,
    "ended by": approval.endedBy,
    opens: describeOpening(approval),
  };
  const labelled = (label: string) => (line: string, at: number) =>
    `  ${(at === 0 ? `${label.toLowerCase()}:` : "").padEnd(10)} ${line}`;
  return [
    `${id}  ${status}  (needs ${neededRoles(approval.roles, approval.andRoles)}; expires ${expiresAt})`,
    ...Object.entries(facts).flatMap(([label, lines]) => [lines || []].flat().map(labelled(label))),
  ];
}

function describeRun({ sign, lines, far }: Run): string[] {
  if (far) return [`@ ${lines.length} unchanged lines, which --json shows`];
  return lines.map((line) => `${sign} ${line.replace(/\n$/, "")}`);
}

function describeOpening({ opens, status, lasting, expiresAt }: Shown): string[] {
  if (!opens || !(lasting || status === "pending")) return [];
  return [
    `${lasting ? `until ${expiresAt}` : `with --for, up to ${opens.lasts}`}, every call of this subject under this grant:`,
    ...stringify(opens.grant, { lineWidth: 0 }).trimEnd().split("\n"),
    `on the tools ${opens.tools.map(({ server, name }) => `${server} / ${name}`).join(", ")}`,
  ];
}
