// A live decision: identify, check, apply state, record.
import type { RecordedTransaction } from "../audit/writers/transactions.js";
import type { Decision } from "../call.js";
import { subjectKeyOf } from "../state/keys.js";
import { answerOf } from "./answer.js";
import { checkCall, identifyCall } from "./check.js";
import { keptCall, keptOfCall } from "./kept.js";
import { labelsLeftBy } from "./labels.js";
import { maskCall } from "./masks.js";
import { type DecisionService, type Origin, type Recording, withRevision } from "./pipeline.js";
import { publish, recordAnswer } from "./record.js";
import type { DecideRequest } from "./requests.js";
import { applyState, needsState } from "./state/apply.js";
import type { CallVerdict, CheckedCall, Judgement } from "./steps.js";

/** Decides one call. It resolves only once the decision is committed, and rejects if that can't be known. */
export function decide(service: DecisionService, origin: Origin, request: DecideRequest): Promise<Decision> {
  return withRevision(service, async (revision) => {
    const identified = await identifyCall(service, origin, revision, request);
    const checked = await checkCall(service, identified);
    const asked = await maskCall(service.screener, identified, checked.policy);
    const [verdict, committed] =
      checked.policy && needsState(asked, checked.policy)
        ? await commitState(service, asked, checked.policy)
        : [checked];
    const decision = committed ?? (await recordCall(service, asked, verdict));
    if (asked.masked) service.metrics.screened(asked.masked.redactions, false);
    publish(service, asked, verdict, decision.decisionId, verdict.policy);
    return decision;
  });
}

/** A call that changes state is recorded in the transaction that changes it. Any other can share a group commit. */
function commitState(
  recording: Recording,
  asked: CheckedCall,
  policy: Judgement,
): Promise<[CallVerdict, Decision?]> {
  async function work(tx: RecordedTransaction): Promise<[CallVerdict, Decision?]> {
    const verdict = await applyState(recording, tx, asked, policy);
    return [verdict, verdict.decisionId ? await recordCall(recording, asked, verdict, tx) : undefined];
  }
  const lock = subjectKeyOf(policy.call.subject);
  // Others write labels and approvals too. Several calls' rows would be locked in no fixed order, and could deadlock.
  return policy.approval || labelsLeftBy(policy).length > 0
    ? recording.recorder.transact(lock, work, asked.origin.caller.id)
    : recording.recorder.share(lock, work, asked.origin.caller.id, asked.request.requestId);
}

async function recordCall(
  recording: Recording,
  asked: CheckedCall,
  verdict: CallVerdict,
  tx?: RecordedTransaction,
): Promise<Decision> {
  const { recorded, decisionId = recorded?.decisionId ?? recording.recorder.nextId() } = verdict;
  const call = keptCall(recording.key, asked, verdict.policy);
  const decision = answerOf(recording, asked, verdict, decisionId, call.decided);
  if (recorded) return { ...decision, ...recorded };
  const kept = keptOfCall(asked, call, verdict, decision);
  await recordAnswer(recording, asked, verdict, decisionId, kept, tx);
  return decision;
}
