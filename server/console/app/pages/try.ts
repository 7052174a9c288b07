import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { get, send } from "../api.js";
import { type Content, group, h, literal, separated, tag, use } from "../dom.js";
import { button, form, type Values, valuesOf } from "../parts/controls.js";
import { foldedJson, jsonView } from "../parts/json.js";
import { callout, card, empty, facts, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { mark, reasonList } from "../parts/marks.js";
import { targetsCard } from "../parts/targets.js";
import { approvalTerms, budgetTerms } from "../parts/terms.js";
import type { Decision, Trial } from "../shapes.js";
import { href, type Visit } from "../visit.js";
import { callFields, requestOf, valuesFor } from "./try-form.js";

const ANSWERS = {
  allow: ["good", "Would allow"],
  deny: ["bad", "Would deny"],
  need_confirmation: ["waiting", "Would ask the person to confirm"],
  need_approval: ["waiting", "Would wait for approval"],
} as const;

/** Each viewer's form, kept in memory for when they come back, since arguments don't belong in an address. */
const drafts = new Map<string, Values>();

export function TryPage(visit: Visit): VNode {
  return group(
    heading(
      "Try a call",
      "Ask the active policy. Nothing runs, is recorded or is spent, and no ticket is issued.",
    ),
    use(visit.id ? RecordedCall : NewCall, visit),
  );
}

function NewCall({ viewer }: Visit): VNode {
  const [first] = useState(drafts.get(viewer.id) ?? {});
  /** An answer is shown only beside the form that it is for, so an edit clears this. */
  const [attempt, setAttempt] = useState<{ values: Values; key: number } | undefined>(undefined);
  function onInput(event: Event): void {
    drafts.set(viewer.id, valuesOf(event));
    setAttempt(undefined);
  }
  const submit = (values: Values): void => setAttempt({ values, key: performance.now() });
  const answer = attempt
    ? use(TypedAnswer, attempt)
    : card("Answer", empty("Not tried yet", "Press Try for the active policy's answer and its reasons."));
  return tag(
    "div.columns.two",
    h("div", { onInput }, card("Call", form("stack", submit, callFields(viewer, first)))),
    h("div.stack", { "aria-live": "polite" }, answer),
  );
}

function TypedAnswer({ values }: { values: Values }): VNode {
  return useAnswer(async () => {
    const trial = await send<Trial>("POST", "/v1/try", requestOf(values));
    if (!values.server && trial.reasons[0]!.code === "unknown_tool")
      throw new Error("fill in Server: the active bundle lists each tool under its server");
    return trial;
  });
}

/** It keeps asking, since a new bundle, a block or a spent budget changes the answer. */
function useAnswer(ask: () => Promise<Trial>): VNode {
  const { data, failure } = useLive(ask, 5000);
  if (failure) return group(callout("error", "This call could not be tried.", failure));
  return group(data ? describe(data) : tag("div.loading", "Asking…"));
}

/** The service tries the request that it has on record, so that no part of it is lost in a form. */
function RecordedCall({ viewer, id }: Visit): VNode {
  const path = `/v1/decisions/${encodeURIComponent(id)}`;
  const recorded = useLive(() => get<Decision>(path));
  const answer = useAnswer(() => send<Trial>("POST", `${path}/try`));
  function drawRequest(decision: Decision): Content {
    const edit = button("Edit as a new call", () => {
      drafts.set(viewer.id, valuesFor(decision));
      location.hash = href("try");
    });
    const note =
      "A new call is not bound or verified as this one was, lacks what the enforcer found on disk, and holds digests or masks in place of any secrets.";
    const content = [jsonView({ ...decision.request, ...decision.identity }), tag("footer.faint", note)];
    return card("Call, as recorded", content, edit);
  }
  return tag("div.columns.two", loaded(recorded, drawRequest), tag("div.stack", answer));
}

function describe(trial: Trial): Content {
  const { would, reasons, revision, grant, approval, budget, maskedFields, input, diskUnseen, caveats } =
    trial;
  const [state, label] = ANSWERS[would];
  const title = diskUnseen ? mark("waiting", `${label}, going by its text`) : mark(state, label);
  const terms = facts({
    Revision: literal(revision),
    [would === "deny" ? "Nearest grant" : "Grant"]: grant && literal(grant),
    Approval: approvalTerms(approval),
    Budget: budgetTerms(budget),
    "Masked fields": Boolean(maskedFields?.length) && separated(maskedFields!.map(literal)),
  });
  return [
    caveats.map((text) => callout("warning", "Unlike the real call:", text)),
    card(title, [reasonList(reasons), terms]),
    targetsCard(input),
    input && foldedJson("Input, as the policy saw it", input),
  ];
}
