import type { Decided } from "../audit/history.js";
import { payloadText, type Row } from "../audit/row.js";
import { type OutcomeBody, storedFacets } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { RawJson } from "../json/raw.js";
import { sawCanary, type Screened } from "../screen/rules.js";
import { finishClaims, refundClaim } from "../state/claims.js";
import { keyOf } from "../state/keys.js";
import { checkAllowed, executorOf, findAllowed, notYours, withDecision } from "./allowed.js";
import type { DecisionService, Origin } from "./pipeline.js";
import { callerStamp } from "./record.js";
import type { CompleteRequest } from "./requests.js";
import { type ScreenResponse, screenResult } from "./screen.js";
import { traceCompletion } from "./spans.js";

interface Completion {
  origin: Origin;
  request: CompleteRequest;
  allowed: Decided;
  screened?: Screened;
  /** Names the `requestId` with its status and result. */
  attempt?: string;
}

const ERROR_NOT_KEPT = JSON.stringify({
  isError: true,
  content: [
    {
      type: "text",
      text: "The call failed. Its error is not kept, since it could quote a secret of the call.",
    },
  ],
});

/** Screens a call's result and records its outcome, once. The result is returned only after that commit. */
export async function complete(
  service: DecisionService,
  origin: Origin,
  request: CompleteRequest,
  json: string | undefined,
): Promise<ScreenResponse> {
  const { metrics } = service;
  const startedAt = performance.now();
  const allowed = checkAllowed(origin.caller, await service.findDecided(request.decisionId));
  const screened = json === undefined ? undefined : await screenResult(service, origin, json, allowed);
  const attempt = request.requestId && keyOf(request.requestId, request.status, screened?.digest);
  const completion = { origin, request, allowed, screened, attempt };

  const recorded = (await recordInGroup(service, completion)) || (await recordUnderLock(service, completion));

  const { redactions = [], truncated = false } = screened ?? {};
  if (recorded) {
    metrics.completed(request.status);
    metrics.screened(redactions, truncated);
    traceCompletion(service, allowed, request.status, startedAt);
  }
  return { result: screened && new RawJson(screened.json), redactions, truncated };
}

/** Most calls are completed by whoever asked, and give nothing back, so their outcomes can share a commit. */
async function recordInGroup(service: DecisionService, completion: Completion): Promise<boolean> {
  const { origin, request, allowed } = completion;
  const { claimed, caller } = allowed.body;
  if (caller.id !== origin.caller.id || (claimed && request.status === "not_run")) return false;
  const row = outcomeRow(service, completion);
  return claimed ? service.recorder.appendClaimedOutcome(row) : service.recorder.appendOutcome(row);
}

/** Resolves to false if this same attempt, with the same result, is on record already. */
function recordUnderLock(service: DecisionService, completion: Completion): Promise<boolean> {
  const { origin, request, attempt } = completion;
  const { decisionId, status } = request;
  return withDecision(service.recorder, origin.caller, decisionId, async (tx) => {
    const history = await findAllowed(tx, origin.caller, decisionId);
    if (executorOf(history) !== origin.caller.id) throw notYours();
    if (history.outcome) {
      if (attempt && (JSON.parse(history.outcome.body) as OutcomeBody).attempt === attempt) return false;
      throw new OctroiError("already_completed", "that call's outcome is already on record");
    }
    if (history.body.claimed) {
      await (status === "not_run"
        ? refundClaim(tx, decisionId)
        : finishClaims(tx, [decisionId], service.clock() + service.limits.keyMs));
    }
    tx.record(outcomeRow(service, completion));
    return true;
  });
}

function outcomeRow({ recorder, clock }: DecisionService, completion: Completion): Row {
  const { origin, request, allowed, screened, attempt } = completion;
  const { redactions = [], truncated = false, digest } = screened ?? {};
  const body: OutcomeBody = {
    caller: callerStamp(origin),
    executor: request.executor,
    attempt,
    durationMs: Math.max(clock() - Date.parse(allowed.body.time), 0),
    digest,
    redactions,
    truncated,
    canary: sawCanary(redactions),
  };
  // An error often quotes the value that it is about, with nothing around it that marks a secret.
  const mayQuoteSecret = allowed.body.concealed && request.status === "error";
  return {
    id: recorder.nextId(),
    type: "outcome",
    decision: allowed.decision.id,
    facets: storedFacets(allowed.decision),
    reason: request.status,
    body: JSON.stringify(body),
    payload: screened && payloadText({ result: mayQuoteSecret ? ERROR_NOT_KEPT : screened.json }),
  };
}
