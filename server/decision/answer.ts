// A decision as the caller is told it.
import { type Decision, exceeds } from "../call.js";
import { approvalUrl } from "../state/approvals.js";
import { isoTime } from "../time/clock.js";
import type { CallContext } from "./context.js";
import type { Pipeline } from "./pipeline.js";
import type { PolicyResult } from "./result.js";
import { secretsIn, uncheckedSecrets } from "./secrets.js";
import { issueTicket } from "./ticket.js";

export function answerOf(
  { key, limits, publicUrl }: Pipeline,
  context: CallContext,
  { allow, reasons, action, evaluated }: PolicyResult,
  decisionId: string,
): Decision {
  const { request, identity, entry, approval } = context;
  const decision: Decision = { decisionId, allow, reasons, revision: context.revision?.name };
  if (!identity.refusal && identity.subject !== request.subject) decision.subject = identity.subject;
  if (!allow) {
    if (approval)
      decision.approval = {
        id: approval.id,
        status: approval.status as "pending" | "refused",
        expiresAt: approval.expiresAt,
        url: approvalUrl(publicUrl, approval.id),
      };
    if (context.previous) decision.previous = context.previous;
    if (context.retryAt) decision.retryAt = context.retryAt;
    return decision;
  }
  decision.arguments = action!.arguments ?? {};
  decision.expiresAt = isoTime(context.now + limits.allowMs);
  if (entry && entry.kind !== "read") {
    const secrets = evaluated
      ? secretsIn(decision.arguments, entry)
      : uncheckedSecrets(key, action!, entry, context.masked !== undefined);
    decision.ticket = issueTicket(key, decisionId, secrets);
  }
  if (action!.name !== request.action.name) decision.name = action!.name;
  return decision;
}

/** The result's fields that are classified above what the winning grant may see. */
export function maskedFields({ entry }: CallContext, result: PolicyResult): string[] {
  const fields = Object.entries(entry?.result.fields ?? {});
  return fields
    .filter(([, level]) => exceeds(level, result.max_sensitivity ?? "internal"))
    .map(([name]) => name);
}
