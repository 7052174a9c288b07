import { findHistory } from "../../audit/history.js";
import type { AuditKey } from "../../audit/key.js";
import { loadPayloads, payloadBytes } from "../../audit/payloads.js";
import { effectOfRow } from "../../audit/stored.js";
import { payloadOf, resultOf } from "../../audit/view.js";
import { sortedJson } from "../../../clients/common/json.js";
import type { ClaimRequest, ExistingClaim } from "../../state/claims.js";
import { keyOf } from "../../state/keys.js";
import { maskedFields } from "../answer.js";
import { labelSubject } from "../labels.js";
import { denial } from "../result.js";
import { concealAction } from "../secrets.js";
import type { CallVerdict, IdentifiedCall, Judgement } from "../steps.js";
import type { LockedCall } from "./step.js";

export function claimOf(
  key: AuditKey,
  { origin, request, entry }: IdentifiedCall,
  policy: Judgement,
  subjectKey: string,
): ClaimRequest {
  const { action, resource, environment } = policy.call;
  // A call is the same whether it spells a default out or not.
  const { name, arguments: args = {}, properties = {} } = concealAction(key, policy.judged, entry);
  const tool = [subjectKey, environment?.server, action.method, name];
  // The same command does something else in another folder. Stored fingerprints of calls with no folder still match.
  const { cwd, home } = environment ?? {};
  const folders = (cwd ?? home) === undefined ? [] : [cwd, home];
  const content = sortedJson([args, properties, { ...resource }]);
  // With a plain digest, whoever reads the database could test guesses at a masked secret.
  const masked = policy.kept?.redactions;
  const fingerprint = keyOf(...tool, masked ? key.mac("call", name + content) : content, ...folders);
  return {
    fingerprint,
    idempotencyKey: request.idempotencyKey && keyOf(...tool, request.idempotencyKey),
    dedupeMs: entry?.dedupeMs,
    attempt:
      request.requestId && keyOf(fingerprint, origin.caller.id, request.requestId, request.idempotencyKey),
  };
}

export async function answerRepeat(
  { recording, tx, asked, policy }: LockedCall,
  { relation, finished, decision: decisionId }: ExistingClaim,
): Promise<CallVerdict> {
  if (relation === "other_call")
    return denial("denied", "this idempotency key was already used with other arguments");
  if (relation === "late") {
    const message = "this attempt's allow has expired: if it never ran, complete it as not_run and ask again";
    return { ...denial("expired", message), previous: { decisionId } };
  }
  if (relation === "repeat" && !finished) {
    const message = "the same call was already allowed, and its outcome is not known yet";
    return { ...denial("in_progress", message), previous: { decisionId } };
  }

  const first = await findHistory(tx, decisionId);
  if (relation === "retry" && first) {
    const revision = first.decision.revision ?? undefined;
    const recorded = { decisionId, revision, expiresAt: first.body.expiresAt };
    // The policy may have changed since, and a confirm on record must not come back as an allow.
    if (effectOfRow(first.decision) === "confirm") {
      await loadPayloads(tx, [first.decision]);
      return {
        effect: "confirm",
        reasons: (payloadOf(first.decision)?.reasons as CallVerdict["reasons"]) ?? policy.reasons,
        recorded,
      };
    }
    return { effect: policy.confirm ? "confirm" : "allow", reasons: policy.reasons, recorded };
  }
  // The first result may hold a field that this subject is no longer allowed to see.
  const maySee = maskedFields(policy).every((field) => first?.body.maskedFields?.includes(field));
  const { unread } = asked.origin;
  const outcome = maySee && unread ? first?.outcome : undefined;
  if (outcome && unread) {
    const [bytes, { batchBytes }] = [await payloadBytes(tx, outcome.id), recording.limits];
    if (unread.amount > 0 && unread.amount + bytes > batchBytes) {
      const message = `the batch's answer would hold over ${batchBytes} bytes of earlier results: send this call alone`;
      return { ...denial("answer_too_large", message), previous: { decisionId } };
    }
    unread.take(bytes);
    await loadPayloads(tx, [outcome]);
  }
  const result = outcome && resultOf(outcome);
  const duplicate = {
    ...denial("duplicate", "the same call has already run"),
    previous: { decisionId, result },
  };
  // A key outlasts the labels of its call, and the model is about to read the result again.
  const labelled = result && (await labelSubject(tx, policy));
  return labelled ? { ...duplicate, decisionId: recording.recorder.nextId() } : duplicate;
}
