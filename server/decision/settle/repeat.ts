import { findHistory } from "../../audit/history.js";
import { resultOf } from "../../audit/view.js";
import { sortedJson } from "../../json/sorted.js";
import type { ExistingClaim, ClaimRequest } from "../../state/claims.js";
import { keyOf } from "../../state/keys.js";
import { answerOf, maskedFields } from "../answer.js";
import type { Hearing, Ruling } from "../hearing.js";
import type { Pipeline } from "../pipeline.js";
import { concealAction } from "../secrets.js";
import { label, record, refusal, type Settled, type Sitting } from "./sitting.js";

export function wantedBy(
  { key }: Pipeline,
  { origin, request, entry }: Hearing,
  ruling: Ruling,
  holder: string,
): ClaimRequest {
  const { action, resource, environment } = ruling.call!;
  const { name, arguments: args = {}, properties = {} } = concealAction(key, ruling.action!, entry);
  const tool = [holder, environment?.server, action.method, name];
  const fingerprint = keyOf(...tool, sortedJson([args, properties, { ...resource }]));
  return {
    fingerprint,
    idempotencyKey: request.idempotencyKey && keyOf(...tool, request.idempotencyKey),
    dedupeMs: ruling.observing ? undefined : entry?.dedupeMs,
    attempt:
      request.requestId && keyOf(fingerprint, origin.caller.id, request.requestId, request.idempotencyKey),
  };
}

export async function answerRepeat(sitting: Sitting, earlier: ExistingClaim): Promise<Settled> {
  const { pipeline, hearing, ruling, tx } = sitting;
  const previous = { decisionId: earlier.decision };
  if (earlier.relation === "other_call") {
    return {
      unrecorded: refusal(ruling, "denied", "this idempotency key was already used with other arguments"),
    };
  }
  if (earlier.relation === "late") {
    const message = "this attempt's allow has expired: if it never ran, complete it as not_run and ask again";
    return { unrecorded: refusal(ruling, "expired", message, { previous }) };
  }
  if (earlier.relation === "repeat" && !earlier.finished) {
    const message = "the same call was already allowed, and its outcome is not known yet";
    return { unrecorded: refusal(ruling, "in_progress", message, { previous }) };
  }
  const first = await findHistory(tx, earlier.decision);
  if (earlier.relation === "retry" && first) {
    const again = answerOf(pipeline, hearing, ruling, earlier.decision);
    return { decision: { ...again, revision: first.decision.revision!, expiresAt: first.body.expiresAt } };
  }
  // The first result may hold a field that this subject is no longer allowed to see.
  const maySee = maskedFields(hearing, ruling).every((field) => first?.body.maskedFields?.includes(field));
  const result = maySee && first?.outcome ? resultOf(first.outcome) : undefined;
  const duplicate = refusal(ruling, "duplicate", "the same call has already run", {
    previous: { ...previous, result },
  });
  // A key outlasts the labels of its call, and the model is about to read the result again.
  return result && (await label(sitting))
    ? { decision: record(sitting, duplicate) }
    : { unrecorded: duplicate };
}
