// What a call would be told. Nothing is recorded, claimed or spent.
import type { Recorder } from "../audit/recorder.js";
import type { Transact } from "../audit/writers/transactions.js";
import type { Reason } from "../call.js";
import { maskedFields } from "./answer.js";
import { openContext, withRevision } from "./context.js";
import { checkCall } from "./decide.js";
import { identifyCall } from "./identify.js";
import type { PolicyInput } from "./input.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { PolicyResult } from "./result.js";
import { applyState, needsState, type Transactions } from "./state/apply.js";

/** It has no `allow`, id or ticket, so that no client can take it for a decision. */
export interface Trial {
  would: "allow" | "deny" | "need_approval";
  reasons: Reason[];
  revision?: string;
  grant?: string;
  /** What the call would have to meet, with spans in milliseconds. */
  approval?: PolicyResult["approval"];
  budget?: PolicyResult["budget"];
  maskedFields?: string[];
  input?: PolicyInput;
}

/** `verified` says whether the subject counts as verified. Nobody has another person's token to try with. */
export function tryCall(
  pipeline: Pipeline,
  origin: Origin,
  { requestId, ...request }: DecideRequest,
  verified = pipeline.identity.requireToken,
): Promise<Trial> {
  return withRevision(pipeline, async (revision) => {
    const lenient = { ...pipeline.identity, requireToken: false };
    const context = await identifyCall(lenient, openContext(pipeline, origin, revision), request);
    context.identity.verified ||= verified;
    const result = await checkCall(pipeline, context);
    const { grant, approval, budget } = result;
    const { allow, reasons } = needsState(context, result)
      ? await applyState(pipeline, context, undoing(pipeline.recorder))
      : result;
    const waits = !allow && context.approval?.status === "pending";
    const told = { revision: revision?.name, grant, budget, input: result.evaluated?.input };
    if (!allow && !waits) return { would: "deny", reasons, ...told };
    const terms = { approval, maskedFields: maskedFields(context, result) };
    // The request for approval was undone, so the reason that names it is left out.
    return {
      would: waits ? "need_approval" : "allow",
      reasons: waits ? result.reasons : reasons,
      ...told,
      ...terms,
    };
  });
}

/** Transactions that record nothing and are rolled back, so that a trial meets the state that a call would. */
function undoing(recorder: Recorder): Transactions {
  const transact: Transact = (lock, work, callerId) =>
    recorder.transact(
      lock,
      async (tx) => {
        await tx.query("SAVEPOINT trial");
        const result = await work({ ...tx, record() {} });
        await tx.query("ROLLBACK TO trial");
        return result;
      },
      callerId,
    );
  return { transact, share: transact };
}
