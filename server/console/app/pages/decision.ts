// One decision in full.
import { get, send } from "../api.js";
import { type Content, h, literal, separated } from "../dom.js";
import { count } from "../format.js";
import { callFacts, hiddenWarning } from "../parts/call.js";
import { confirmThen } from "../parts/confirm.js";
import { button } from "../parts/controls.js";
import { downloadButton, foldedJson, jsonView } from "../parts/json.js";
import { slot } from "../parts/keyed.js";
import { callout, card, empty, facts, heading } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { outcomeMark, reasonList, time, toolName, verdict } from "../parts/marks.js";
import type { Call, Decision, Viewer } from "../shapes.js";
import { href, isSearchable, type Visit } from "../visit.js";
import { askToBlock } from "./block-dialog.js";
import { tryAgain } from "./try.js";

export function decisionPage({ viewer, id, signal }: Visit): Content {
  const view = slot((decision: Decision): Content => describe(viewer, decision, refresh));
  const source = { load: () => get<Decision>(`/v1/decisions/${encodeURIComponent(id)}`), show: view.show };
  const { element, refresh } = live(signal, source, view.element);
  return [
    heading("Decision", literal(id), h("a.button", { href: href("decisions") }, "All decisions")),
    element,
  ];
}

function describe(viewer: Viewer, decision: Decision, refresh: () => void): Content {
  const { allow, server, tool, reasons, request, input, canary } = decision;
  const call = callOf(decision);
  const title = [verdict(allow), " ", toolName(server, tool)];
  return [
    canary &&
      callout(
        "error",
        "A canary was seen.",
        "This call's arguments or result held a value that was planted to detect leaks.",
      ),
    hiddenWarning(request),
    card(title, reasonList(reasons), actions(viewer, decision, call, refresh)),
    h(
      "div.columns.aside",
      {},
      h(
        "div.stack",
        {},
        argumentsCard(decision),
        allow && outcomeCard(decision),
        request && foldedJson("Request, as sent", request),
        input && foldedJson("Input, as the policy saw it", input),
      ),
      h("div.stack", {}, card("Call", callFacts(call, true)), card("Record", recordFacts(decision))),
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
  const timeline = { session, tenant: isSearchable(tenant) ? tenant : undefined };
  return [
    isSearchable(session) && h("a.button", { href: href("session", timeline) }, "Session timeline"),
    request && button("Try again", () => tryAgain({ ...call, resource: request.resource })),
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

function releaseButton(decisionId: string, after: () => void): HTMLElement {
  const content = h(
    "p",
    {},
    "Its idempotency key is freed. If the call did run, a retry runs it a second time.",
  );
  async function act(): Promise<string> {
    await send("POST", `/v1/decisions/${decisionId}/release`);
    return "The call was released.";
  }
  return button("Release…", () =>
    confirmThen({ title: "Release this call?", content, verb: "Release", tone: "danger", act, after }),
  );
}

function argumentsCard({ arguments: decided, payloadRemoved, concealed }: Decision): Content {
  if (payloadRemoved)
    return card(
      "Arguments",
      empty("No longer kept", "They expired or were erased. The rest of the record stands."),
    );
  const note = concealed && h("footer.faint", {}, "Secrets are kept only as masks or keyed digests.");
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
    h("h3", {}, "What the model was given"),
    jsonView(outcome.result),
  ];
  return card("Outcome", [summary, result]);
}

function recordFacts(decision: Decision): HTMLElement {
  const { revision, grant, caller, api, micros, approval, previous, retryAt, redemption, release } = decision;
  const answer = approval?.answer;
  const byWhom = (followUp: Decision["release"]): Content =>
    followUp && [time(followUp.time), " by ", literal(followUp.caller.name ?? followUp.caller.id)];
  return facts({
    "Time (UTC)": time(decision.time),
    Revision: literal(revision),
    [decision.allow || approval ? "Grant" : "Nearest grant"]: grant && literal(grant),
    Approval: answer
      ? [`${answer.status} by `, literal(answer.by), ", ", time(answer.time)]
      : approval && "asked for",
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
