// A ruling as the caller is told it.
import type { DecisionBody } from "../audit/stored.js";
import { exceeds, type Reason, type Subject } from "../call.js";
import type { RawJson } from "../json/raw.js";
import type { JsonObject } from "../json/value.js";
import { isoTime } from "../time/clock.js";
import type { Hearing, Ruling } from "./hearing.js";
import type { Pipeline } from "./pipeline.js";
import { secretsIn, uncheckedSecrets } from "./secrets.js";
import { issueTicket } from "./ticket.js";

export interface Decision {
  decisionId: string;
  allow: boolean;
  reasons: Reason[];
  revision?: string;
  arguments?: JsonObject;
  expiresAt?: string;
  ticket?: string;
  approval?: { id: string; status: string; expiresAt: string };
  previous?: { decisionId: string; result?: RawJson };
  retryAt?: string;
  subject?: Subject;
  name?: string;
}

/** A ruling with what state added to it. */
export interface Settlement
  extends
    Ruling,
    Pick<Decision, "previous">,
    Pick<DecisionBody, "approval" | "retryAt" | "claimed" | "policySaid"> {}

export function answerOf(
  { key, limits }: Pipeline,
  hearing: Hearing,
  settled: Settlement,
  decisionId: string,
): Decision {
  const { request, identity, entry } = hearing;
  const { verdict, action, approval } = settled;
  const decision: Decision = {
    decisionId,
    allow: verdict.allow,
    reasons: verdict.reasons,
    revision: hearing.revision?.name,
  };
  if (!identity.refusal && identity.subject !== request.subject) decision.subject = identity.subject;
  if (!verdict.allow) {
    if (approval)
      decision.approval = { id: approval.id, status: approval.status, expiresAt: approval.expiresAt };
    if (settled.previous) decision.previous = settled.previous;
    if (settled.retryAt) decision.retryAt = settled.retryAt;
    return decision;
  }
  decision.arguments = action!.arguments ?? {};
  decision.expiresAt = isoTime(hearing.now + limits.allowMs);
  if (entry && entry.kind !== "read") {
    const secrets = settled.evaluated
      ? secretsIn(decision.arguments, entry)
      : uncheckedSecrets(key, action!, entry);
    decision.ticket = issueTicket(key, decisionId, secrets);
  }
  if (action!.name !== request.action.name) decision.name = action!.name;
  return decision;
}

/** The result's fields that are classified above what the winning grant may see. */
export function maskedFields({ entry }: Hearing, { verdict }: Ruling): string[] {
  const fields = Object.entries(entry?.result.fields ?? {});
  return fields
    .filter(([, level]) => exceeds(level, verdict.max_sensitivity ?? "internal"))
    .map(([name]) => name);
}
