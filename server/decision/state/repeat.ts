import { findWholeHistory } from "../../audit/history.js";
import { resultOf } from "../../audit/view.js";
import type { Decision } from "../../call.js";
import { sortedJson } from "../../../clients/common/json.js";
import type { ClaimRequest, ExistingClaim } from "../../state/claims.js";
import { keyOf } from "../../state/keys.js";
import { answerOf, maskedFields } from "../answer.js";
import type { CallContext } from "../context.js";
import type { Pipeline } from "../pipeline.js";
import type { PolicyResult } from "../result.js";
import { concealAction } from "../secrets.js";
import { deny, label, record, type TransactionContext } from "./transaction.js";

export function claimOf(
  { key }: Pipeline,
  { origin, request, entry, call }: CallContext,
  result: PolicyResult,
  subjectKey: string,
): ClaimRequest {
  const { action, resource, environment } = call!;
  const { name, arguments: args = {}, properties = {} } = concealAction(key, result.action!, entry);
  const tool = [subjectKey, environment?.server, action.method, name];
  // The same command does something else in another folder. Stored fingerprints of calls with no folder still match.
  const { cwd, home } = environment ?? {};
  const folders = (cwd ?? home) === undefined ? [] : [cwd, home];
  const fingerprint = keyOf(...tool, sortedJson([args, properties, { ...resource }]), ...folders);
  return {
    fingerprint,
    idempotencyKey: request.idempotencyKey && keyOf(...tool, request.idempotencyKey),
    dedupeMs: result.observing ? undefined : entry?.dedupeMs,
    attempt:
      request.requestId && keyOf(fingerprint, origin.caller.id, request.requestId, request.idempotencyKey),
  };
}

export async function answerRepeat(
  state: TransactionContext,
  { relation, finished, decision: decisionId }: ExistingClaim,
): Promise<Decision | PolicyResult> {
  const { pipeline, context, result, tx } = state;
  if (relation === "other_call")
    return deny(state, "denied", "this idempotency key was already used with other arguments");
  context.previous = { decisionId };
  if (relation === "late") {
    const message = "this attempt's allow has expired: if it never ran, complete it as not_run and ask again";
    return deny(state, "expired", message);
  }
  if (relation === "repeat" && !finished)
    return deny(state, "in_progress", "the same call was already allowed, and its outcome is not known yet");

  const first = await findWholeHistory(tx, decisionId);
  if (relation === "retry" && first) {
    const again = answerOf(pipeline, context, result, decisionId);
    return { ...again, revision: first.decision.revision!, expiresAt: first.body.expiresAt };
  }
  // The first result may hold a field that this subject is no longer allowed to see.
  const maySee = maskedFields(context, result).every((field) => first?.body.maskedFields?.includes(field));
  context.previous.result = maySee && first?.outcome ? resultOf(first.outcome) : undefined;
  const duplicate = deny(state, "duplicate", "the same call has already run");
  // A key outlasts the labels of its call, and the model is about to read the result again.
  return context.previous.result && (await label(state)) ? record(state, duplicate) : duplicate;
}
