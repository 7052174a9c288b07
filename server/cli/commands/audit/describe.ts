// Decisions, for a person at a terminal.
import { actorName } from "../../../audit/admin-events.js";
import type { FoundDecision } from "../../../audit/search/search.js";
import type { DecisionView, FollowUp } from "../../../audit/view.js";
import type { Serialized } from "../../../json/raw.js";
import { answerWord, table } from "../../output.js";

const PREVIEW_LENGTH = 60;

export function decisionTable(decisions: Serialized<FoundDecision>[]): string[] {
  return table(decisions, "No decision matches.", {
    TIME: (it) => it.time,
    ID: (it) => it.decisionId,
    SUBJECT: (it) => it.subject,
    SERVER: (it) => it.server,
    TOOL: (it) => it.tool,
    ANSWER: answerOf,
    OUTCOME: (it) =>
      `${it.outcome?.status ?? (it.allow || it.confirm ? "none" : "-")}${it.canary ? ", canary" : ""}`,
    ARGUMENTS: (it) => (it.payloadRemoved ? "(removed)" : callOf(it)),
  });
}

function callOf({ summary, preview = "-", reached }: Serialized<FoundDecision>): string {
  const call =
    summary ?? (preview.length > PREVIEW_LENGTH ? `${preview.slice(0, PREVIEW_LENGTH)}…` : preview);
  return reached ? `${call}  (only by the ${reached.by} ${reached.name})` : call;
}

function answerOf(it: Serialized<DecisionView>): string {
  const [decisive, wouldBe] = it.reasons;
  const answer = `${answerWord(it)}: ${decisive?.code}`;
  return decisive?.code === "observed" && wouldBe ? `${answer}, would deny: ${wouldBe.code}` : answer;
}

export function describeDecision(it: Serialized<DecisionView>): string[] {
  const { approval, outcome, request, identity } = it;
  const sent = JSON.stringify(request?.action?.arguments);
  const decided = JSON.stringify(it.arguments);
  const roles = (identity?.subject ?? request?.subject)?.roles;
  const answer = approval?.answer;
  const inBrief = approval?.decidedBy ? `answered by ${approval.decidedBy}` : "not answered";
  const answered = answer ? `${answer.status} by ${answer.by} at ${answer.time}` : inBrief;
  const facts: [label: string, text: string | false | undefined][] = [
    ["decision", `${it.decisionId}: ${answerWord(it)} at ${it.time}`],
    ...it.reasons.map(({ code, message }): [string, string] => [
      "reason",
      message ? `${code}: ${message}` : code,
    ]),
    ["asked by", `${actorName(it.caller)}, over ${it.api}`],
    ["subject", it.subject && `${it.subject}${identity?.verified ? " (verified)" : ""}`],
    ["roles", roles?.join(", ")],
    ["tenant", it.tenant],
    ["agent", it.agent],
    ["session", it.session],
    ["server", it.server],
    ["tool", it.tool && `${it.tool}${it.kind ? ` (${it.kind})` : ""}`],
    ["arguments", it.payloadRemoved ? "expired or erased" : sent],
    ["input", !request && JSON.stringify(it.input)],
    ["normalized", decided !== sent && decided],
    ["revision", it.revision],
    ["grant", it.grant],
    ["sandbox", JSON.stringify(request?.environment?.sandbox)],
    ["block", it.block],
    ["repeats", it.previous?.decisionId],
    ["approval", approval && `${approval.id}: ${answered}`],
    ["lasts to", answer?.until],
    ["note", answer?.note],
    ["redeemed", it.redemption && byWhom(it.redemption)],
    ["released", it.release && byWhom(it.release)],
    ["canary", it.canary && "seen in what was screened for this call"],
    [
      "outcome",
      outcome
        ? `${outcome.status} after ${outcome.durationMs} ms, reported ${byWhom(outcome)}`
        : (it.allow || it.confirm) && "none",
    ],
    ["executor", outcome?.executor],
    ["masked", outcome?.redactions.length ? JSON.stringify(outcome.redactions) : undefined],
    ["result", JSON.stringify(outcome?.result ?? it.result)],
  ];
  return facts.flatMap(([label, text]) => (text ? [`${label.padEnd(10)}  ${text}`] : []));
}

function byWhom({ caller, time }: FollowUp): string {
  return `by ${actorName(caller)} at ${time}`;
}
