// A decision as auditors see it.
import type { Call } from "../call.js";
import { RawJson } from "../json/raw.js";
import type { JsonObject } from "../json/value.js";
import { isoTime } from "../time/clock.js";
import type { History } from "./history.js";
import { timeOfId } from "./id.js";
import { type DecisionPayload, type OutcomeBody, storedFacets, type StoredRow } from "./stored.js";

export function payloadOf(decision: StoredRow): DecisionPayload | undefined {
  return decision.payload === null ? undefined : (JSON.parse(decision.payload) as DecisionPayload);
}

/** What the model was given. It follows the salt as the payload's only other member, and stays text. */
export function resultOf({ payload }: StoredRow): RawJson | undefined {
  return payload === null
    ? undefined
    : new RawJson(payload.slice(payload.indexOf(',"result":') + ',"result":'.length, -1));
}

/** The call as it was proposed, with the identity that the service settled on. */
export function proposedCall({ request, identity }: DecisionPayload): Call | undefined {
  const subject = identity?.subject ?? request?.subject;
  if (!subject || !request?.action) return undefined;
  const environment = identity?.server
    ? { ...request.environment, server: identity.server }
    : request.environment;
  return { subject, action: request.action, resource: request.resource, environment };
}

/** The call that an allow covers: normalized, unless it was only observed. */
export function decidedCall(row: StoredRow, payload: DecisionPayload): Call | undefined {
  const call = proposedCall(payload);
  if (!call || row.reason === "observed" || !payload.input) return call;
  const { name, arguments: normalized } = payload.input.action as { name: string; arguments?: JsonObject };
  return { ...call, action: { ...call.action, name, arguments: normalized } };
}

export function decisionView({ decision, body, redemption, outcome, release }: History): object {
  const payload = payloadOf(decision);
  const { codes, ticketDigest, claimed, ...shown } = body;
  return {
    decisionId: decision.id,
    allow: decision.allow,
    reasons: payload?.reasons ?? codes.map((code) => ({ code, message: "" })),
    revision: decision.revision ?? undefined,
    arguments: payload && decidedCall(decision, payload)?.action.arguments,
    ...storedFacets(decision),
    ...shown,
    request: payload?.request,
    identity: payload?.identity,
    input: payload?.input,
    payloadRemoved: payload ? undefined : true,
    redemption: redemption && sequelView(redemption),
    release: release && sequelView(release),
    outcome: outcome && outcomeView(outcome),
  };
}

function sequelView(row: StoredRow): object {
  return { time: isoTime(timeOfId(row.id)), ...(JSON.parse(row.body) as object) };
}

function outcomeView(row: StoredRow): object {
  const { attempt, ...shown } = sequelView(row) as OutcomeBody;
  return { status: row.reason, ...shown, result: resultOf(row) };
}
