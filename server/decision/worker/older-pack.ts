// A stored bundle keeps the pack that it was signed with. Today's pack judges its settings too, and can only
// restrict, so that a safer default holds without a new build.
import { OPENNESS, type PolicyResult } from "../result.js";

/** A bundle's own Rego may allow what no grant covers, so with `hasOwnRego` only today's deny rules count. */
export function stricterOf(stored: PolicyResult, today: PolicyResult, hasOwnRego: boolean): PolicyResult {
  // An older pack does not know observe mode, which today's applies to the same settings.
  if (lacksGrant(stored))
    return today.reasons[0].code === "observed" || today.effect === "deny" ? today : stored;
  if (hasOwnRego && lacksGrant(today)) return stored;
  const hasMoreApprovers = !hasOwnRego && today.effect === "approval" && stored.effect === "approval";
  return hasMoreApprovers || OPENNESS[today.effect] < OPENNESS[stored.effect] ? today : stored;
}

/** An objection names no grant. */
function lacksGrant({ effect, grant, reasons }: PolicyResult): boolean {
  return effect === "deny" && (grant !== undefined || reasons[0].code === "no_grant");
}
