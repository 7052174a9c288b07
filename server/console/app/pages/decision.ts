// One decision in full.
import type { VNode } from "preact";
import { get, send } from "../api.js";
import { type Content, group, h, literal, separated, tag } from "../dom.js";
import { count } from "../format.js";
import { callFacts, hiddenWarning } from "../parts/call.js";
import { confirmThen } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { downloadButton, foldedJson, jsonView } from "../parts/json.js";
import { callout, card, empty, facts, heading } from "../parts/layout.js";
import { loaded, useLive } from "../parts/live.js";
import { answerMark, outcomeMark, reasonList, time, toolName } from "../parts/marks.js";
import { targetsCard } from "../parts/targets.js";
import type { Call, Decision, Viewer } from "../shapes.js";
import { href, isSearchable, type Visit } from "../visit.js";
import { askToBlock } from "./block-dialog.js";

export function DecisionPage({ viewer, id }: Visit): VNode {
  const live = useLive(() => get<Decision>(`/v1/decisions/${encodeURIComponent(id)}`), 3000, isOpen);
  return group(
    heading("Decision", literal(id), h("a.button", { href: href("decisions") }, "All decisions")),
    loaded(live, (decision) => describe(viewer, decision, live.refresh)),
  );
}

/** Whether more may yet be recorded about it. */
function isOpen({ allow, confirm, outcome, approval }: Decision): boolean {
  return allow || confirm ? !outcome : approval !== undefined && !approval.answer;
}

function describe(viewer: Viewer, decision: Decision, refresh: () => void): Content {
  const { allow, server, tool, reasons, request, input, canary } = decision;
  const call = callOf(decision);
  const title = [answerMark(decision), " ", toolName(server, tool)];
  return [
    canary &&
      callout(
        "error",
        "A canary was seen.",
        "This call's arguments or result held a value that was planted to detect leaks.",
      ),
    hiddenWarning(request),
    card(title, reasonList(reasons), actions(viewer, decision, call, refresh)),
    tag(
      "div.columns.aside",
      tag(
        "div.stack",
        argumentsCard(decision),
        targetsCard(input),
        (allow || decision.confirm) && outcomeCard(decision),
        request && foldedJson("Request, as sent", request),
        input && foldedJson("Input, as the policy saw it", input),
      ),
      tag("div.stack", card("Call", callFacts(call, true)), card("Record", recordFacts(decision))),
    ),
  ];
}

/** Full names come from the payload. Once it is removed, only the indexed, shortened names remain. */
function callOf({ request, identity, input, ...indexed }: Decision): Call {
  const { subject, tenant, agent, server, session, tool, kind } = indexed;
  return {
    subject: identity?.subject ?? request?.subject ?? (subject ? { id: subject, tenant, agent } : undefined),
    action: { name: tool ?? "", kind, ...request?.action, capability: input?.action.capability },
    resource: input?.resource ?? request?.resource,
    environment: {
      server,
      session,
      ...request?.environment,
      ...(identity?.server && { server: identity.server }),
    },
  };
}

function actions(viewer: Viewer, decision: Decision, call: Call, refresh: () => void): Content {
  const { decisionId, tenant, allow, outcome, release, request } = decision;
  const { subject, action, environment } = call;
  const { server, session } = environment!;
  const known = { subject: subject?.id, agent: subject?.agent, session, server, tool: action.name };
  const responds = viewer.rights.includes("respond");
  const hasTimeline = isSearchable(session) && (tenant === undefined || isSearchable(tenant));
  return [
    hasTimeline && h("a.button", { href: href("session", { session, tenant }) }, "Session timeline"),
    request && h("a.button", { href: href(`try/${decisionId}`) }, "Try again"),
    downloadButton(decisionId, decision),
    responds &&
      allow &&
      !outcome &&
      !release &&
      request?.idempotencyKey &&
      releaseButton(decisionId, refresh),
    responds && button("Block…", () => askToBlock(viewer, { known, tenant: subject?.tenant ?? tenant })),
  ];
}

function releaseButton(decisionId: string, after: () => void): Content {
  const content = tag(
    "p",
    "Its idempotency key is freed. If the call did run, a retry runs it a second time.",
  );
  const path = `/v1/decisions/${decisionId}`;
  return button("Release…", () =>
    confirmThen({
      title: "Release this call?",
      content,
      verb: "Release",
      tone: "danger",
      act: () => send("POST", `${path}/release`),
      isDone: async () => (await get<Decision>(path)).release !== undefined,
      done: "The call was released.",
      after,
    }),
  );
}

function argumentsCard({ arguments: decided, payloadRemoved, concealed }: Decision): Content {
  if (payloadRemoved)
    return card(
      "Arguments",
      empty("No longer kept", "They expired or were erased. The rest of the record stands."),
    );
  const note = concealed && tag("footer.faint", "Secrets are kept only as masks or keyed digests.");
  return card("Arguments", [jsonView(decided ?? {}), note]);
}

function outcomeCard(decision: Decision): Content {
  const { outcome } = decision;
  if (!outcome)
    return card("Outcome", empty("Not reported", "The call may be running, or may never have run."));
  const masked = outcome.redactions.map(({ kind, count: times }) => [literal(kind), ` × ${count(times)}`]);
  const summary = facts({
    Status: outcomeMark(decision),
    Reported: [time(outcome.time), `, ${count(outcome.durationMs)} ms after the decision`],
    Executor: outcome.executor && literal(outcome.executor),
    Masked: masked.length > 0 && separated(masked),
    Size: outcome.truncated && "Cut to the tool's limit",
  });
  const result = outcome.result !== undefined && [
    tag("h3", "What the model was given"),
    jsonView(outcome.result),
  ];
  return card("Outcome", [summary, result]);
}

function recordFacts(decision: Decision): Content {
  const { revision, grant, caller, api, micros, approval, previous, retryAt, redemption, release } = decision;
  const answer = approval?.answer;
  const sandbox = decision.request?.environment?.sandbox;
  const byWhom = (followUp: Decision["release"]): Content =>
    followUp && [time(followUp.time), " by ", literal(followUp.caller.name ?? followUp.caller.id)];
  return facts({
    "Time (UTC)": time(decision.time),
    Revision: literal(revision),
    [decision.allow || decision.confirm || approval ? "Grant" : "Nearest grant"]: grant && literal(grant),
    Sandbox: sandbox && literal(sandbox.name ?? "unnamed"),
    Approval: answer
      ? [`${answer.status} by `, literal(answer.by), ", ", time(answer.time)]
      : approval && (approval.decidedBy ? ["answered by ", literal(approval.decidedBy)] : "asked for"),
    "Lasting until": answer?.until && time(answer.until),
    "Approver's note": answer?.note,
    Repeats:
      previous && h("a", { href: href(`decisions/${previous.decisionId}`) }, literal(previous.decisionId)),
    "Retry at": retryAt && time(retryAt),
    Redeemed: byWhom(redemption),
    Released: byWhom(release),
    "Asked by": [literal(caller.name ?? caller.id), ` over ${api}`],
    "Decided in": `${(micros / 1000).toFixed(1)} ms`,
    Trace: decision.traceparent && literal(decision.traceparent),
  });
}
