import { get, send } from "../api.js";
import { literal, tag } from "../dom.js";
import { hiddenWarning } from "../parts/call.js";
import { confirmThen } from "../parts/confirm.js";
import { field, input } from "../parts/controls.js";
import { isDrawnInPart, jsonView } from "../parts/json.js";
import { callout } from "../parts/layout.js";
import { toolName } from "../parts/marks.js";
import type { Approval, Viewer } from "../shapes.js";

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

export function loadApproval(id: string): Promise<Approval> {
  return get(`/v1/approvals/${encodeURIComponent(id)}`);
}

export function askToAnswer(
  viewer: Viewer,
  name: keyof typeof VERBS,
  approval: Approval,
  after: (done: boolean) => void,
): void {
  const { verb, tone, done, effect } = VERBS[name];
  const { id, subject, action, environment } = approval;
  const args = action.arguments ?? {};
  confirmThen({
    title: `${verb} this call?`,
    content: [
      tag(
        "p",
        "The call to ",
        toolName(environment.server, action.name),
        " for ",
        literal(subject.id),
        ` ${effect}`,
      ),
      jsonView(args),
      hiddenWarning(approval),
      name === "approve" &&
        isDrawnInPart(args) &&
        callout("warning", "Part of the arguments is not shown.", "Your approval covers that part too."),
      field("Note for the record (optional)", input("note", "", { maxLength: 1000 })),
    ],
    verb,
    tone,
    act: ({ note }) => send("POST", `/v1/approvals/${id}/${name}`, { note: note || undefined }),
    async isDone() {
      const { answer } = await loadApproval(id);
      return answer?.status === done && [viewer.subject?.id, viewer.name, viewer.id].includes(answer.by);
    },
    done: `The call was ${done}.`,
    after,
  });
}
