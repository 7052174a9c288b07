// A live decision: identify, check, apply state, record.
import { withReasons } from "../audit/compact.js";
import { type DecisionBody, mayRun } from "../audit/stored.js";
import type { RecordedTransaction } from "../audit/writers/transactions.js";
import type { Decision } from "../call.js";
import { DEFAULT_MAX_BYTES, sawCanary } from "../screen/rules.js";
import { subjectKeyOf } from "../state/keys.js";
import { answerOf, maskedFields } from "./answer.js";
import { checkCall, identifyCall } from "./check.js";
import { keepCall } from "./evaluate.js";
import { labelsLeftBy } from "./labels.js";
import { type DecisionService, type Origin, type Recording, withRevision } from "./pipeline.js";
import { asKept, publish, recordAnswer } from "./record.js";
import type { DecideRequest } from "./requests.js";
import { keptReasons } from "./secrets.js";
import { traceDecision } from "./spans.js";
import { applyState, needsState } from "./state/apply.js";
import type { CallVerdict, IdentifiedCall, Judgement, KeptCall } from "./steps.js";
import { ticketDigest } from "./ticket.js";

/** Decides one call. It resolves only once the decision is committed, and rejects if that can't be known. */
export function decide(service: DecisionService, origin: Origin, request: DecideRequest): Promise<Decision> {
  return withRevision(service, async (revision) => {
    const asked = await identifyCall(service, origin, revision, request);
    const checked = await checkCall(service, asked);
    const [verdict, committed] =
      checked.policy && needsState(asked, checked.policy)
        ? await commitState(service, asked, checked.policy)
        : [checked];
    const { policy } = verdict;
    const kept = policy?.kept ?? (await keepCall(asked, service.screener.workers));
    const [decision, written] = committed ? [committed] : recordCall(service, asked, verdict, kept);
    await written;
    if (kept.redactions) service.metrics.screened(kept.redactions, false);
    publish(service, asKept(asked, kept), verdict, decision.decisionId, policy);
    traceDecision(service, asKept(asked, kept), verdict, decision.decisionId, request);
    return decision;
  });
}

/** A call that changes state is recorded in the transaction that changes it. Any other can share a group commit. */
function commitState(
  recording: Recording,
  asked: IdentifiedCall,
  policy: Judgement,
): Promise<[CallVerdict, Decision?]> {
  async function work(tx: RecordedTransaction): Promise<[CallVerdict, Decision?]> {
    const verdict = await applyState(recording, tx, asked, policy);
    if (!verdict.decisionId) return [verdict];
    return [verdict, recordCall(recording, asked, verdict, verdict.policy!.kept!, tx)[0]];
  }
  const lock = subjectKeyOf(policy.call.subject);
  // Others write labels and approvals too. Several calls' rows would be locked in no fixed order, and could deadlock.
  return policy.approval || labelsLeftBy(policy).length > 0
    ? recording.recorder.transact(lock, work, asked.origin.caller.id)
    : recording.recorder.share(lock, work, asked.origin.caller.id, asked.request.requestId);
}

/** The answer may leave only once `written` has resolved, or `tx` has committed. */
function recordCall(
  recording: Recording,
  asked: IdentifiedCall,
  verdict: CallVerdict,
  kept: KeptCall,
  tx?: RecordedTransaction,
): [Decision, written?: Promise<void> | void] {
  const {
    recorded,
    decisionId = recorded?.decisionId ?? recording.recorder.nextId(),
    policy,
    reasons,
  } = verdict;
  const decision = answerOf(recording, asked, verdict, decisionId);
  if (recorded) return [{ ...decision, ...recorded }];
  const isAsJudged = kept === policy?.kept && reasons === policy.reasons;
  const payload = isAsJudged
    ? kept
    : { ...kept, ...withReasons(kept.payload, keptReasons(reasons, kept.concealed)) };
  const details = callDetails(asked, verdict, decision, kept);
  return [decision, recordAnswer(recording, asKept(asked, kept), verdict, decisionId, details, payload, tx)];
}

function callDetails(
  { request, entry, revision }: IdentifiedCall,
  { effect, policy, previous }: CallVerdict,
  decision: Decision,
  { concealed, redactions = [] }: KeptCall,
): Partial<DecisionBody> {
  const fields = mayRun(effect) && policy ? maskedFields(policy) : [];
  const maxBytes = mayRun(effect) ? entry?.result.maxBytes : undefined;
  // The record has a subject's labels only as part of the policy's input.
  const keepsLabels =
    policy?.facts.labels && (policy.facts.labels.length === 0 || policy.micros !== undefined);
  return {
    traceparent: request.traceparent,
    grant: policy?.grant,
    expiresAt: decision.expiresAt,
    ticketDigest: decision.ticket && ticketDigest(decision.ticket),
    maskedFields: fields.length > 0 ? fields : undefined,
    maxBytes: maxBytes === DEFAULT_MAX_BYTES ? undefined : maxBytes,
    previous: previous && { decisionId: previous.decisionId },
    labelsUnread: revision?.manifest?.labels.length && !keepsLabels ? true : undefined,
    concealed,
    canary: sawCanary(redactions) || undefined,
  };
}
