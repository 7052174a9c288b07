// Screening, under the active bundle's patterns and the decision's own masks and cap.
import type { Decided } from "../audit/history.js";
import { columnText } from "../audit/row.js";
import { storedFacets } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { RawJson } from "../json/raw.js";
import { DEFAULT_MAX_BYTES, type Redaction, sawCanary, type Screened } from "../screen/rules.js";
import { executorOf, findAllowed, notYours } from "./allowed.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { callerStamp } from "./record.js";
import type { ScreenRequest } from "./requests.js";
import { asError, NO_POLICY } from "./result.js";

export interface ScreenResponse {
  text?: RawJson;
  result?: RawJson;
  redactions: Redaction[];
  truncated: boolean;
}

export function screenResult(
  { revisions, screener }: Pipeline,
  { caller }: Origin,
  json: string,
  decided?: Decided,
): Promise<Screened> {
  if (!revisions.active) throw asError(NO_POLICY);
  const { maskedFields = [], maxBytes = DEFAULT_MAX_BYTES } = decided?.body ?? {};
  return screener.screen(json, { ...revisions.active.secrets, maskedFields, maxBytes }, caller.id);
}

/** Screens text that is no call's final result. Only a canary makes it worth a row. */
export async function screen(
  pipeline: Pipeline,
  origin: Origin,
  request: ScreenRequest,
  json: string | undefined,
): Promise<ScreenResponse> {
  if (json === undefined) throw new OctroiError("invalid", "invalid_request", "send `text` or `result`");
  const { caller } = origin;
  const history =
    request.decisionId === undefined
      ? undefined
      : await findAllowed(pipeline.store.state, caller, request.decisionId);
  if (history && ![history.body.caller.id, executorOf(history)].includes(caller.id)) throw notYours();

  const {
    json: screened,
    redactions,
    truncated,
    digest,
  } = await screenResult(pipeline, origin, json, history);
  if (sawCanary(redactions)) {
    const where = { tenant: columnText(caller.tenant), server: columnText(caller.server ?? request.server) };
    await pipeline.recorder.append({
      id: pipeline.recorder.nextId(),
      type: "screening",
      decision: history?.decision.id,
      facets: history ? storedFacets(history.decision) : where,
      reason: "canary",
      body: JSON.stringify({ caller: callerStamp(origin), digest, redactions }),
    });
  }
  pipeline.metrics.screened(redactions, truncated);
  return { [request.text ? "text" : "result"]: new RawJson(screened), redactions, truncated };
}
