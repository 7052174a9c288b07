// A decision as the caller is told it.
import { mayRun } from "../audit/stored.js";
import { type Decision, exceeds } from "../call.js";
import { approvalUrl } from "../state/approvals.js";
import { isoTime } from "../time/clock.js";
import type { Recording } from "./pipeline.js";
import type { CallVerdict, IdentifiedCall, Judgement } from "./steps.js";
import { issueTicket } from "./ticket.js";

export function answerOf(
  { key, limits, publicUrl }: Recording,
  { now, revision, entry, request, identity }: IdentifiedCall,
  { effect, reasons, policy, approval, previous, retryAt }: CallVerdict,
  decisionId: string,
): Decision {
  const decision: Decision = { decisionId, allow: effect === "allow", reasons, revision: revision?.name };
  if (!identity.refusal && identity.subject !== request.subject) decision.subject = identity.subject;
  if (!mayRun(effect) || !policy) {
    if (approval) {
      const { id, expiresAt } = approval;
      const status = effect === "approval" ? "pending" : "refused";
      decision.approval = { id, status, expiresAt, url: approvalUrl(publicUrl, id) };
    }
    return Object.assign(decision, { previous, retryAt });
  }
  const { action } = policy;
  decision.arguments = action.arguments ?? {};
  decision.expiresAt = isoTime(usableUntil(limits, now, policy));
  // A ticket would let the call run with nobody asked.
  if (effect === "confirm") decision.confirm = true;
  else if (entry && entry.kind !== "read")
    decision.ticket = issueTicket(key, decisionId, policy.kept?.patches ?? []);
  if (action.name !== request.action.name) decision.name = action.name;
  return decision;
}

/** When an allow lapses, which is never after its grant does. */
export function usableUntil({ allowMs }: Recording["limits"], now: number, policy: Judgement): number {
  return Math.min(now + allowMs, policy.expires ?? Infinity);
}

/** The result's fields that are classified above what the winning grant may see. */
export function maskedFields({
  entry,
  max_sensitivity = "internal",
}: Pick<Judgement, "entry" | "max_sensitivity">): string[] {
  const fields = Object.entries(entry?.result.fields ?? {});
  return fields.filter(([, level]) => exceeds(level, max_sensitivity)).map(([name]) => name);
}
