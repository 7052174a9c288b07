// Screening, under the active bundle's patterns and the decision's own masks and cap.
import { columnText } from "../audit/row.js";
import { type DecisionBody, storedFacets } from "../audit/stored.js";
import { OctroiError } from "../errors.js";
import { RawJson } from "../json/raw.js";
import { DEFAULT_MAX_BYTES, type Redaction, sawCanary, type Screened } from "../screen/rules.js";
import { executorOf, findAllowed, notYours } from "./allowed.js";
import type { DecisionService, Origin } from "./pipeline.js";
import { callerStamp } from "./record.js";
import type { ScreenRequest } from "./requests.js";
import { noPolicyError } from "./result.js";

export interface ScreenResponse {
  text?: RawJson;
  result?: RawJson;
  redactions: Redaction[];
  truncated: boolean;
}

export function screenResult(
  { revisions, screener, capacity }: DecisionService,
  { caller }: Origin,
  json: string,
  decided: { body: Pick<DecisionBody, "maskedFields" | "maxBytes"> },
): Promise<Screened> {
  if (!revisions.active) throw noPolicyError();
  const { maskedFields = [], maxBytes = DEFAULT_MAX_BYTES } = decided.body;
  const { secrets, policy } = revisions.active;
  const rules = { maskedFields, maxBytes, ...secrets };
  return screener.screen(json, rules, caller.id, policy.workers, capacity.decisions.used() > 1);
}

/** A message that names no call may be about any of its server's, under any grant. */
function classifiedFields({ revisions }: DecisionService, server: string | undefined): string[] {
  const entries = revisions.active?.manifest?.entries.filter((entry) => entry.server === server) ?? [];
  const fields = entries.flatMap(({ result }) => Object.entries(result.fields));
  return [...new Set(fields.filter(([, level]) => level !== "public").map(([name]) => name))];
}

/** Screens text that is no call's final result. Only a canary makes it worth a row. */
export async function screen(
  service: DecisionService,
  origin: Origin,
  request: ScreenRequest,
  json: string | undefined,
): Promise<ScreenResponse> {
  if (json === undefined) throw new OctroiError("invalid_request", "send `text` or `result`");
  const { caller } = origin;
  const history =
    request.decisionId === undefined
      ? undefined
      : await findAllowed(service.store.state, caller, request.decisionId);
  if (history && ![history.body.caller.id, executorOf(history)].includes(caller.id)) throw notYours();

  const server = caller.server ?? request.server;
  const terms = history ?? { body: { maskedFields: classifiedFields(service, server) } };
  const screened = await screenResult(service, origin, json, terms);
  const { redactions, truncated, digest } = screened;
  if (sawCanary(redactions)) {
    const where = { tenant: columnText(caller.tenant), server: columnText(server) };
    await service.recorder.append({
      id: service.recorder.nextId(),
      type: "screening",
      decision: history?.decision.id,
      facets: history ? storedFacets(history.decision) : where,
      reason: "canary",
      body: JSON.stringify({ caller: callerStamp(origin), digest, redactions }),
    });
  }
  service.metrics.screened(redactions, truncated);
  return { [request.text ? "text" : "result"]: new RawJson(screened.json), redactions, truncated };
}
