import { get, send } from "../api.js";
import { type Content, h, literal, separated } from "../dom.js";
import { callFacts, hiddenWarning } from "../parts/call.js";
import { confirmThen } from "../parts/confirm.js";
import { button, field, input, switcher } from "../parts/controls.js";
import { downloadButton, foldedJson, jsonView } from "../parts/json.js";
import { keyed } from "../parts/keyed.js";
import { callout, card, empty, heading } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { mark, type State, time, toolName } from "../parts/marks.js";
import type { Approval, Viewer } from "../shapes.js";
import { href, type Visit } from "../visit.js";

const STATUSES = {
  pending: ["waiting", "Waiting"],
  approved: ["good", "Approved"],
  spent: ["good", "Approved and used"],
  refused: ["bad", "Refused"],
  voided: ["neutral", "Ended by a block"],
  expired: ["neutral", "Expired"],
} satisfies Record<string, [State, string]>;

const SHOWN = 25;

export function approvalsPage({ viewer, id, query: { status = "pending" }, signal }: Visit): Content {
  const cards = keyed<Approval>(
    h("div.stack"),
    ({ id }) => id,
    (approval): HTMLElement => approvalCard(viewer, approval, refresh),
  );
  const none = h(
    "div.card",
    {},
    empty("Nothing to review", "A call appears here when its grant asks for a person."),
  );
  const rest = h("p.faint", {}, `Only the ${status === "all" ? "latest" : "oldest"} ${SHOWN} are shown.`);
  function show({ approvals }: { approvals: Approval[] }): void {
    cards.show(approvals.slice(0, SHOWN));
    none.hidden = cards.element.hasChildNodes();
    rest.hidden = approvals.length <= SHOWN;
  }
  const load = async (): Promise<{ approvals: Approval[] }> =>
    id
      ? { approvals: [await get(`/v1/approvals/${encodeURIComponent(id)}`)] }
      : get("/v1/approvals", { status });
  const { element, refresh } = live(signal, { load, show, everyMs: 4000 }, cards.element, none, rest);
  const views = switcher("approvals", "status", { pending: "Waiting", all: "Latest" }, id ? "" : status);
  return [heading("Approvals", "An approval covers this exact call, once. Times are UTC.", views), element];
}

function approvalCard(viewer: Viewer, approval: Approval, refresh: () => void): HTMLElement {
  const { id, status, decisionId, subject, action, resource, environment, grant, labels } = approval;
  const call = { subject, action, resource, environment, grant, labels };
  const reads = viewer.rights.includes("read");
  const args = jsonView(action.arguments ?? {});
  const [state, label] = STATUSES[status];
  const ask = (verb: Verb) => () => {
    const unread = args.querySelector(".more") !== null;
    askToAnswer(
      verb,
      approval,
      [hiddenWarning(call), unread && verb === "approve" && unreadWarning()],
      refresh,
    );
  };
  const objection = whyNotApprove(viewer, approval);
  const answers = status === "pending" && [
    objection && h("span.faint", {}, objection),
    button("Refuse…", ask("refuse")),
    !objection && button("Approve…", ask("approve"), "primary"),
  ];
  return card(
    [mark(state, label), " ", toolName(environment?.server, action.name)],
    [
      hiddenWarning(call),
      h("div.columns.aside", {}, h("div", {}, h("h3", {}, "Arguments"), args), callFacts(call, reads)),
      foldedJson("The whole call", call),
      h("footer.spread", {}, h("span.faint", {}, story(approval)), h("div.actions", {}, answers)),
    ],
    [reads && h("a.button", { href: href(`decisions/${decisionId}`) }, "Decision"), downloadButton(id, call)],
  );
}

function whyNotApprove({ rights, subject: person }: Viewer, { subject }: Approval): string | undefined {
  if (!rights.includes("approve")) return "Only an approver's token can approve.";
  return [subject?.id, subject?.agent].includes(person!.id) ? "Nobody approves their own call." : undefined;
}

function story({ roles, andRoles = [], createdAt, expiresAt, decidedBy, decidedAt }: Approval): Content {
  const needed = [roles, ...andRoles].map((anyOf) => separated(anyOf.map(literal), " or "));
  const asked = ["Asked of ", separated(needed, ", who is also "), " at ", time(createdAt)];
  return decidedAt
    ? [asked, ". Answered by ", literal(decidedBy), " at ", time(decidedAt), "."]
    : [asked, ". Expires at ", time(expiresAt), "."];
}

function unreadWarning(): HTMLElement {
  return callout("warning", "Part of the arguments is not shown.", "Your approval covers that part too.");
}

const VERBS = {
  approve: {
    verb: "Approve",
    tone: "primary",
    done: "approved",
    effect: "may run once, when it is sent again.",
  },
  refuse: {
    verb: "Refuse",
    tone: "danger",
    done: "refused",
    effect: "is denied until this request expires.",
  },
} as const;

type Verb = keyof typeof VERBS;

function askToAnswer(name: Verb, approval: Approval, warnings: Content, after: () => void): void {
  const { verb, tone, done, effect } = VERBS[name];
  const { id, subject, action, environment } = approval;
  confirmThen({
    title: `${verb} this call?`,
    content: [
      h(
        "p",
        {},
        "The call to ",
        toolName(environment?.server, action.name),
        " for ",
        literal(subject?.id),
        ` ${effect}`,
      ),
      jsonView(action.arguments ?? {}),
      warnings,
      field("Note for the record (optional)", input("note", "", { maxlength: "1000" })),
    ],
    verb,
    tone,
    async act({ note }) {
      await send("POST", `/v1/approvals/${id}/${name}`, { note: note || undefined });
      return `The call was ${done}.`;
    },
    after,
  });
}
