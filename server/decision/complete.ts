import type { History } from "../audit/history.js";
import { payloadText } from "../audit/row.js";
import { type OutcomeBody, storedFacets } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { RawJson } from "../json/raw.js";
import { finishClaim, refundClaim } from "../state/claims.js";
import { keyOf } from "../state/holder.js";
import { executorOf, findAllowed, notYours, withDecision } from "./allowed.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { callerStamp } from "./record.js";
import type { CompleteRequest } from "./requests.js";
import { sawCanary, type ScreenResponse, screenResult } from "./screen.js";

/** Screens a call's result and records its outcome, once. The result is returned only after that commit. */
export async function complete(
  pipeline: Pipeline,
  origin: Origin,
  request: CompleteRequest,
  json: string | undefined,
): Promise<ScreenResponse> {
  const { recorder, store, clock, limits, metrics } = pipeline;
  const { decisionId, status, executor } = request;

  const allowed = await findAllowed(store.state, origin.caller, decisionId);
  if (executorOf(allowed) !== origin.caller.id) throw notYours();
  const screened = json === undefined ? undefined : await screenResult(pipeline, json, allowed);
  const { redactions = [], truncated = false, digest } = screened ?? {};
  const attempt = request.requestId && keyOf(request.requestId, status, digest);

  const recorded = await withDecision(recorder, origin.caller, decisionId, async (tx) => {
    const history = await findAllowed(tx, origin.caller, decisionId);
    checkOpen(history, origin, attempt);
    if (history.outcome) return false;
    const now = clock();
    if (history.body.claimed) {
      await (status === "not_run"
        ? refundClaim(tx, decisionId)
        : finishClaim(tx, decisionId, now + limits.keyMs));
    }
    const durationMs = Math.max(now - Date.parse(history.body.time), 0);
    const body: OutcomeBody = {
      caller: callerStamp(origin),
      executor,
      attempt,
      durationMs,
      digest,
      redactions,
      truncated,
      canary: sawCanary(redactions),
    };
    tx.record({
      id: recorder.nextId(),
      type: "outcome",
      decision: history.decision.id,
      facets: storedFacets(history.decision),
      reason: status,
      body: JSON.stringify(body),
      payload: screened && payloadText({ result: screened.json }),
    });
    return true;
  });

  if (recorded) {
    metrics.completed(status);
    metrics.screened(redactions, truncated);
  }
  return { result: screened && new RawJson(screened.json), redactions, truncated };
}

/** A call that has an outcome is open only to the attempt that recorded it, sent again with the same result. */
function checkOpen(history: History, { caller }: Origin, attempt: string | undefined): void {
  if (executorOf(history) !== caller.id) throw notYours();
  if (!history.outcome || (attempt && (JSON.parse(history.outcome.body) as OutcomeBody).attempt === attempt))
    return;
  throw new OctroiError("conflict", "already_completed", "that call's outcome is already on record");
}
