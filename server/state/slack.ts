// An approval request as a Slack message.
import { visible } from "../json/visible.js";
import { type ApprovalView, neededRoles } from "./approvals.js";

/** Slack refuses a longer text. */
const MAX_LENGTH = 3000;
const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const CUT = " … (cut short: open the request to read it all)";

/** Slack reads no mention, link or formatting in plain text. Each line stays one line, so none can pose as another. */
function plainSection(lines: string[]): object {
  const whole = lines
    .map(visible)
    .join("\n")
    .replace(/[&<>]/g, (character) => ESCAPES[character]!);
  const text =
    whole.length > MAX_LENGTH ? whole.slice(0, MAX_LENGTH - CUT.length).toWellFormed() + CUT : whole;
  return { type: "section", text: { type: "plain_text", text, emoji: false } };
}

export function slackMessage(approval: ApprovalView & { url?: string }): object {
  const { id, url, subject, action, environment, grant, labels, expiresAt } = approval;
  const facts = {
    Approver: neededRoles(approval.roles, approval.andRoles),
    Expires: expiresAt.toISOString(),
    Grant: grant,
    Labels: labels?.join(", "),
    Server: environment.server,
    Tool: action.name,
    Subject: subject.id,
    Tenant: subject.tenant,
    Agent: subject.agent,
  };
  const title = "A call is waiting for approval";
  const answer = url ? `<${url}|Open the request>` : `Answer it with \`octroi approval approve ${id}\``;
  return {
    // Slack formats this text and shows it in notifications, so it holds nothing that a model wrote.
    text: title,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: "section", text: { type: "mrkdwn", text: `*${title}.* ${answer}` } },
      plainSection(Object.entries(facts).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []))),
      plainSection([`Arguments: ${JSON.stringify(action.arguments ?? {})}`]),
    ],
  };
}
