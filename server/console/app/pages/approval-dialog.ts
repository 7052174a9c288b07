import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, send } from "../api.js";
import { type Content, group, h, literal, tag, use } from "../dom.js";
import { millisecondsOf, moment, span } from "../format.js";
import { hiddenWarning } from "../parts/call.js";
import { confirmThen } from "../parts/confirm.js";
import { field, input, select, valuesOf } from "../parts/controls.js";
import { allowanceOf, drawList, drawValue } from "../parts/json.js";
import { callout } from "../parts/layout.js";
import { type State, toolName } from "../parts/marks.js";
import { proposalView } from "../parts/proposal.js";
import type { Approval, Viewer } from "../shapes.js";

export const STATUSES = {
  pending: ["waiting", "Waiting"],
  approved: ["good", "Approved"],
  spent: ["good", "Approved and used"],
  lasting: ["good", "Lasting"],
  refused: ["bad", "Refused"],
  ended: ["neutral", "Ended early"],
  outdated: ["neutral", "Ended by a change of its grant"],
  voided: ["neutral", "Ended by a block"],
  expired: ["neutral", "Expired"],
} satisfies Record<Approval["status"], [State, string]>;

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

const SPANS = ["15m", "1h", "4h", "8h", "1d", "2d", "7d", "30d"];
const NOTE = "Note for the record (optional)";

type After = (done: boolean) => void;

export function loadApproval(id: string): Promise<Approval> {
  return get(`/v1/approvals/${encodeURIComponent(id)}`);
}

export function askToAnswer(
  viewer: Viewer,
  name: keyof typeof VERBS,
  approval: Approval,
  after: After,
): void {
  const { verb, tone, done } = VERBS[name];
  const { id } = approval;
  confirmThen({
    title: `${verb} this call?`,
    content: use(AnswerFields, { name, approval }),
    verb,
    tone,
    act: (values) =>
      send("POST", `/v1/approvals/${id}/${name}`, {
        note: values.note || undefined,
        for: values.for || undefined,
      }),
    async isDone(values) {
      const { status, answer, decidedBy, decidedAt, lasting } = await loadApproval(id);
      const isOwn =
        answer?.status === done && [viewer.subject?.id, viewer.name, viewer.id].includes(answer.by);
      if (isOwn && lasting === Boolean(values.for)) return true;
      const answered =
        decidedBy &&
        ` ${decidedBy} already ${status === "refused" ? "refused" : "approved"} it, at ${moment(decidedAt!)}.`;
      return (
        status !== "pending" &&
        `This request no longer waits: ${STATUSES[status][1].toLowerCase()}.${answered ?? ""}`
      );
    },
    done: `The call was ${done}.`,
    after,
  });
}

function AnswerFields({ name, approval }: { name: keyof typeof VERBS; approval: Approval }): VNode {
  const { subject, action, environment, opens } = approval;
  const [chosen, setChosen] = useState("");
  const tool = toolName(environment.server, action.name);
  const effect = chosen ? "may run when it is sent again." : VERBS[name].effect;
  const onInput = (event: Event): void => setChosen(valuesOf(event).for!);
  return group(
    tag("p", "The call to ", tool, " for ", literal(subject.id), ` ${effect}`),
    hiddenWarning(approval),
    proposalView(approval, true),
    name === "approve" && [
      opens && field("Approve for", select("for", spansUpTo(opens.lasts), "", { onInput })),
      chosen && [
        callout("warning", "This opens the whole grant.", [
          [
            "For up to ",
            span(millisecondsOf(chosen)),
            ", nobody is asked about any call of ",
            literal(subject.id),
          ],
          " that it covers, through any agent. Deny rules, classification and budgets still apply.",
        ]),
        openingView(opens!),
      ],
      tag(
        "div.if-cut",
        callout("warning", "Part of the arguments is not shown.", "Your approval covers that part too."),
      ),
    ],
    field(NOTE, input("note", "", { maxLength: 1000 })),
  );
}

function spansUpTo(longest: string): Record<string, string> {
  const spans = [...SPANS.filter((it) => millisecondsOf(it) < millisecondsOf(longest)), longest];
  const choices = spans.map((it) => [it, `The whole grant, for ${span(millisecondsOf(it))}`] as const);
  return { "": "This call, once", ...Object.fromEntries(choices) };
}

export function openingView({ grant, tools }: NonNullable<Approval["opens"]>): Content {
  const names = drawList(tools, "tools", allowanceOf(true), ({ server, name }) =>
    tag("div", toolName(server, name)),
  );
  return h(
    "div.proposal",
    { key: "opens" },
    [tag("h3", "The grant that is opened"), tag("div.json", drawValue(grant, allowanceOf(true)))],
    [tag("h3", "Its tools"), tag("div.json", names)],
  );
}

export function askToEnd({ id, subject, grant }: Approval, after: After): void {
  confirmThen({
    title: "End this approval?",
    content: [
      tag(
        "p",
        "It will cover no more calls of ",
        literal(subject.id),
        " under the grant ",
        literal(grant),
        ".",
      ),
      field(NOTE, input("note", "", { maxLength: 1000 })),
    ],
    verb: "End",
    tone: "danger",
    act: ({ note }) => send("POST", `/v1/approvals/${id}/end`, { note: note || undefined }),
    isDone: async () => (await loadApproval(id)).status !== "lasting",
    done: "The approval has ended.",
    after,
  });
}
