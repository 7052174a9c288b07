import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { get } from "../api.js";
import { type Content, group, h, literal, separated, tag } from "../dom.js";
import { plural } from "../format.js";
import { callFacts, hiddenWarning } from "../parts/call.js";
import { button, field, form, input, pageLinks, switcher } from "../parts/controls.js";
import { downloadButton, foldedJson, jsonView } from "../parts/json.js";
import { card, empty, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { mark, type State, time, toolName } from "../parts/marks.js";
import type { Approval, ApprovalPage, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";
import { askToAnswer, loadApproval } from "./approval-dialog.js";

const STATUSES = {
  pending: ["waiting", "Waiting"],
  approved: ["good", "Approved"],
  spent: ["good", "Approved and used"],
  refused: ["bad", "Refused"],
  voided: ["neutral", "Ended by a block"],
  expired: ["neutral", "Expired"],
} satisfies Record<string, [State, string]>;

export function ApprovalsPage({ viewer, id, query }: Visit): VNode {
  const { status = "pending", find, cursor } = query;
  /** The request that the person is reading. If it stops waiting, it stays where it is and says so. */
  const reading = useRef<string | undefined>(undefined);

  async function load(): Promise<ApprovalPage> {
    if (id) return { approvals: [await loadApproval(id)], total: 1 };
    const page = await get<ApprovalPage>("/v1/approvals", { status, find, cursor, limit: "25" });
    const kept = reading.current;
    if (kept && !page.approvals.some((approval) => approval.id === kept)) {
      const order = status === "all" ? -1 : 1;
      page.approvals = [...page.approvals, await loadApproval(kept)].sort((a, b) =>
        a.id < b.id ? -order : order,
      );
    }
    return page;
  }
  const live = useLive(load, 3000);

  function answered(done: boolean): void {
    if (done) reading.current = undefined;
    live.refresh();
  }
  function draw({ approvals, total, next }: ApprovalPage): Content {
    const cards = approvals.map((approval) => {
      const read = (): unknown => (reading.current = approval.id);
      return h(
        "div",
        { key: approval.id, onFocusIn: read, onPointerDown: read },
        approvalCard(viewer, approval, answered),
      );
    });
    const labels: [string, string] = status === "all" ? ["Newest", "Older"] : ["Oldest", "Newer"];
    const none = total > 0 ? empty("No more requests", "The others are on earlier pages.") : nothing(find);
    return [
      !id &&
        total > 0 &&
        h(
          "p.faint",
          { key: "total" },
          `${plural(total, "request")} ${status === "all" ? "in all" : "waiting"}${find ? ", with this filter" : ""}.`,
        ),
      cards.length > 0 ? cards : tag("div.card", none),
      pageLinks("approvals", { status, find }, cursor, next, labels),
    ];
  }

  const views = switcher("approvals", "status", { pending: "Waiting", all: "Latest" }, id ? "" : status);
  return group(
    heading("Approvals", "An approval covers this exact call, once. Times are UTC.", views),
    !id && filterForm(status, find),
    loaded(live, draw),
  );
}

function nothing(find: string | undefined): Content {
  return find
    ? empty("No request matches", "The filter looks in the subject, agent, server and tool.")
    : empty("Nothing to review", "A call appears here when its grant asks for a person.");
}

function filterForm(status: string, find: string | undefined): Content {
  const text = input("find", find, { id: "filter-find", placeholder: "Subject, agent, server or tool" });
  return form(
    "filters",
    (values) => (location.hash = href("approvals", { status, find: values.find!.trim() })),
    tag("div.fields", field("Find", text), tag("div", h("button", { id: "filter-apply" }, "Filter"))),
  );
}

function approvalCard(viewer: Viewer, approval: Approval, after: (done: boolean) => void): Content {
  const { id, status, decisionId, subject, action, resource, environment, grant, labels } = approval;
  const call = { subject, action, resource, environment, grant, labels };
  const reads = viewer.rights.includes("read");
  const [state, label] = STATUSES[status];
  const objection = whyNotApprove(viewer, approval);
  const answers = status === "pending" && [
    objection && tag("span.faint", objection),
    button("Refuse…", () => askToAnswer(viewer, "refuse", approval, after)),
    !objection && button("Approve…", () => askToAnswer(viewer, "approve", approval, after), "primary"),
  ];
  const terms = {
    Grant: grant && literal(grant),
    Labels: Boolean(labels?.length) && separated(labels!.map(literal)),
  };
  const args = tag("div", tag("h3", "Arguments"), jsonView(action.arguments ?? {}));
  return card(
    [mark(state, label), " ", toolName(environment.server, action.name)],
    [
      hiddenWarning(call),
      tag("div.columns.aside", args, callFacts(call, reads, terms)),
      foldedJson("The whole call", call),
      tag("footer.spread", tag("span.faint", story(approval)), tag("div.actions", answers)),
    ],
    [reads && h("a.button", { href: href(`decisions/${decisionId}`) }, "Decision"), downloadButton(id, call)],
  );
}

function whyNotApprove(
  { rights, subject: person }: Viewer,
  { subject, roles, andRoles = [] }: Approval,
): string | undefined {
  if (!rights.includes("approve")) return "Only an approver can approve.";
  if ([subject.id, subject.agent].includes(person!.id)) return "Nobody approves their own call.";
  const lacking = [roles, ...andRoles].find((anyOf) => !anyOf.some((role) => person!.roles.includes(role)));
  return lacking && `Approving it needs the role ${lacking.join(" or ")}.`;
}

function story({ status, roles, createdAt, expiresAt, answer }: Approval): Content {
  const expiry = { pending: " Expires at ", approved: " Expires at ", expired: " Expired at " }[
    status as string
  ];
  return [
    ["Asked of ", separated(roles.map(literal), " or "), " at ", time(createdAt), "."],
    answer && [
      answer.status === "approved" ? " Approved by " : " Refused by ",
      literal(answer.by),
      " at ",
      time(answer.time),
      ".",
    ],
    answer?.note && [" Note: ", literal(answer.note), "."],
    expiry && [expiry, time(expiresAt), "."],
  ];
}
