import { identify, type IdentityRules } from "../access/identify.js";
import { columnText, facetsOf } from "../audit/row.js";
import type { CallContext, Context } from "./context.js";
import { findEntry } from "./evaluate.js";
import type { Facts } from "./input.js";
import type { DecideRequest } from "./requests.js";

/** Adds to the context who the call is for, and which of the manifest's entries it names. */
export async function identifyCall(
  rules: IdentityRules,
  { origin, now, startedAt, revision }: Context,
  request: DecideRequest,
): Promise<CallContext> {
  const { caller } = origin;
  const { action, resource } = request;
  const identity = await identify(rules, caller, request, now);
  const { subject, environment } = identity;
  const entry = findEntry(revision, {
    action,
    environment: { server: request.environment?.server ?? caller.server },
  });
  const facets = facetsOf({ subject, action, environment }, entry?.kind);
  facets.tenant ??= columnText(caller.tenant);
  const call = identity.refusal ? undefined : { subject: identity.subject, action, resource, environment };
  return { origin, now, startedAt, revision, facets, entry, request, identity, call };
}

export function factsOf({ now, identity, labels, origin }: CallContext): Facts {
  return { now, verified: identity.verified, labels, callerId: origin.caller.id };
}
