// If the answer to a keyed call is lost, its allow still holds the key. Only the same `requestId` can fetch that allow.
import { randomUUID } from "node:crypto";
import { denialFor } from "./answers.js";
import { hasExpired } from "./expiry.js";
import { createMemory } from "./memory.js";
import type { DecideRequest, Decision } from "./messages.js";

const MAX_REMEMBERED = 10_000;
const REMEMBERED_MS = 24 * 3_600_000;

interface Calls {
  decide(request: DecideRequest, requestId: string): Promise<Decision>;
  release(decisionId: string): Promise<unknown>;
}

/** Decides a keyed call, under the id of an earlier attempt at it if that one was never answered. */
export function resumeUnanswered(calls: Calls): (request: DecideRequest) => Promise<Decision> {
  const unanswered = createMemory<string>(MAX_REMEMBERED, REMEMBERED_MS);

  return async function attempt(request): Promise<Decision> {
    const { subject, environment, action, idempotencyKey } = request;
    const intent = JSON.stringify([
      subject?.tenant,
      subject?.id,
      environment?.server,
      action?.name,
      idempotencyKey,
    ]);
    const earlier = unanswered.get(intent);
    // An id serves one attempt at a time: two that shared it would both be allowed.
    unanswered.delete(intent);
    const requestId = earlier ?? randomUUID();
    let decision = await calls.decide(request, requestId);
    const unused = earlier && expiredAllow(decision);
    if (unused) {
      const failure = await calls.release(unused).then(() => undefined, denialFor);
      if (!failure) return attempt(request);
      decision = failure;
    }
    const isUnanswered = ["unavailable", "invalid_token"].includes(decision.reasons[0]?.code ?? "");
    if (isUnanswered && !unanswered.get(intent)) unanswered.set(intent, requestId);
    return decision;
  };
}

/** The id of an allow that can no longer be used, whichever side's clock says so. */
function expiredAllow(decision: Decision): string | undefined {
  if (decision.allow) return hasExpired(decision) ? decision.decisionId : undefined;
  return decision.reasons[0]?.code === "expired" ? decision.previous?.decisionId : undefined;
}
