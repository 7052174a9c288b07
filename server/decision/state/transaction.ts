import type { RecordedTransaction } from "../../audit/writers/transactions.js";
import type { Decision } from "../../call.js";
import type { ClaimRequest } from "../../state/claims.js";
import { leaveLabels } from "../../state/labels.js";
import { answerOf } from "../answer.js";
import type { CallContext } from "../context.js";
import { labelsLeftBy } from "../labels.js";
import type { Pipeline } from "../pipeline.js";
import { callRow } from "../record.js";
import { denial, type PolicyResult } from "../result.js";

/** A call that the policy allows, inside its subject's transaction. */
export interface TransactionContext {
  pipeline: Pipeline;
  context: CallContext;
  result: PolicyResult;
  tx: RecordedTransaction;
  subjectKey: string;
  claim: ClaimRequest;
}

/** Denies a call that the policy allowed. The record still gets its input and its grant. */
export function deny({ result }: TransactionContext, code: string, message: string): PolicyResult {
  return { ...result, ...denial(code, message) };
}

export function record({ pipeline, context, tx }: TransactionContext, result: PolicyResult): Decision {
  const decision = answerOf(pipeline, context, result, pipeline.recorder.nextId());
  tx.record(callRow(pipeline, context, result, decision));
  return decision;
}

/** Leaves the tool's labels on the subject. Resolves to whether it has any. */
export async function label({ context, tx }: TransactionContext): Promise<boolean> {
  const labels = labelsLeftBy(context);
  if (labels.length === 0) return false;
  await leaveLabels(tx, context.call!.subject, labels, context.now + context.revision!.labelWindowMs);
  return true;
}
