import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Content, h, literal, separated, tag } from "../dom.js";
import { callFacts, hiddenWarning } from "../parts/call.js";
import { button } from "../parts/controls.js";
import { downloadButton, foldedJson } from "../parts/json.js";
import { card } from "../parts/layout.js";
import { mark, time, toolName } from "../parts/marks.js";
import { proposalView } from "../parts/proposal.js";
import { approverRoles } from "../parts/terms.js";
import type { Approval, Viewer } from "../shapes.js";
import { href } from "../visit.js";
import { askToAnswer, askToEnd, openingView, STATUSES } from "./approval-dialog.js";

interface Props {
  viewer: Viewer;
  approval: Approval;
  after: () => void;
}

/** When its status changes, a card keeps its height until it is touched, so that the cards below it don't move. */
export function ApprovalCard(props: Props): VNode {
  const { status } = props.approval;
  const element = useRef<HTMLElement>(null);
  const [seen, setSeen] = useState(status);
  const height = status === seen ? undefined : `${element.current!.getBoundingClientRect().height}px`;
  const onClick = (): void => setSeen(status);
  return h("div.request", { ref: element, style: { height }, onClick }, drawCard(props));
}

function drawCard({ viewer, approval, after }: Props): Content {
  const { id, status, decisionId, subject, action, resource, environment, grant, labels, opens } = approval;
  const call = { subject, action, resource, environment, grant, labels };
  const reads = viewer.rights.includes("read");
  const [state, label] = STATUSES[status];
  const objection = whyNotApprove(viewer, approval);
  const answers = [
    status === "lasting" && button("End…", () => askToEnd(approval, after)),
    status === "pending" && [
      objection && tag("span.faint", objection),
      button("Refuse…", () => askToAnswer(viewer, "refuse", approval, after)),
      !objection && button("Approve…", () => askToAnswer(viewer, "approve", approval, after), "primary"),
    ],
  ];
  const { tool } = environment.properties ?? {};
  const terms = {
    "Agent's tool": typeof tool === "string" && literal(tool),
    Grant: grant && literal(grant),
    Labels: Boolean(labels?.length) && separated(labels!.map(literal)),
  };
  return card(
    [mark(state, label), " ", toolName(environment.server, action.name)],
    [
      hiddenWarning(call),
      tag("div.columns.aside", proposalView(approval), callFacts(call, reads, terms)),
      foldedJson("The whole call", call),
      tag("footer.spread", tag("span.faint", story(approval)), tag("div.actions", answers)),
      approval.lasting && openingView(opens!),
    ],
    [reads && h("a.button", { href: href(`decisions/${decisionId}`) }, "Decision"), downloadButton(id, call)],
  );
}

function whyNotApprove(
  { rights, subject: person }: Viewer,
  { subject, roles, andRoles = [] }: Approval,
): Content {
  if (!rights.includes("approve")) return "Only an approver can approve.";
  if ([subject.id, subject.agent].includes(person!.id)) return "Nobody approves their own call.";
  const lacking = [roles, ...andRoles].filter((anyOf) => !anyOf.some((role) => person!.roles.includes(role)));
  return lacking.length > 0 && ["To approve it, you must also be ", approverRoles(lacking), "."];
}

function story(approval: Approval): Content {
  const {
    status,
    roles,
    andRoles = [],
    createdAt,
    expiresAt,
    decidedBy,
    decidedAt,
    endedBy,
    answer,
  } = approval;
  const ending = {
    pending: "Expires",
    approved: "Expires",
    lasting: "Ends",
    expired: "Expired",
    outdated: "Ended",
  }[status as string];
  const verb = status === "refused" ? " Refused by " : " Approved by ";
  return [
    ["Asked of ", approverRoles([roles, ...andRoles]), " at ", time(createdAt), "."],
    decidedBy && [verb, literal(decidedBy), " at ", time(decidedAt!), "."],
    answer?.note && [" Note: ", literal(answer.note), "."],
    ending && [` ${ending} at `, time(expiresAt), "."],
    endedBy && [" Ended by ", literal(endedBy), " at ", time(expiresAt), "."],
  ];
}
