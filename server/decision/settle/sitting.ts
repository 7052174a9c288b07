import type { RecordedTransaction } from "../../audit/writers/transactions.js";
import type { ClaimRequest } from "../../state/claims.js";
import { leaveLabels } from "../../state/labels.js";
import { answerOf, type Decision, type Settlement } from "../answer.js";
import type { Hearing, Ruling } from "../hearing.js";
import type { Pipeline } from "../pipeline.js";
import { decisionRow } from "../record.js";
import { effectOf } from "../verdict.js";

/** A call that the policy allows, inside its subject's transaction. */
export interface Sitting {
  pipeline: Pipeline;
  hearing: Hearing;
  ruling: Ruling;
  tx: RecordedTransaction;
  holder: string;
  wanted: ClaimRequest;
}

/** `unrecorded` is a denial that changed nothing, and so can share a group commit. */
export type Settled = { decision: Decision } | { unrecorded: Settlement };

export function refusal(
  ruling: Ruling,
  code: string,
  message: string,
  more?: Partial<Settlement>,
): Settlement {
  return {
    ...ruling,
    ...more,
    policySaid: effectOf(ruling.verdict),
    verdict: { allow: false, reasons: [{ code, message }], grant: ruling.verdict.grant },
  };
}

export function record({ pipeline, hearing, tx }: Sitting, settled: Settlement): Decision {
  const decision = answerOf(pipeline, hearing, settled, pipeline.recorder.nextId());
  tx.record(decisionRow(pipeline.key, hearing, settled, decision));
  return decision;
}

/** Leaves the tool's labels on the subject. Resolves to whether it has any. */
export async function label({ hearing: { entry, revision, now }, tx, holder }: Sitting): Promise<boolean> {
  if (!entry?.labels.length) return false;
  await leaveLabels(tx, holder, entry.labels, now + revision!.labelWindowMs);
  return true;
}
