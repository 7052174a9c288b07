// A recorded call, tried against the active policy as it was sent.
import { findDecision } from "../audit/search/search.js";
import { proposedCall } from "../audit/stored.js";
import { unknownDecision } from "../decision/allowed.js";
import type { DecisionService, Origin } from "../decision/pipeline.js";
import { type Trial, tryCall } from "../decision/try.js";
import { OctroiError } from "../errors.js";

export interface Retrial extends Trial {
  /** How the trial differs from sending the request again. */
  caveats: string[];
}

export async function tryAgain(service: DecisionService, origin: Origin, id: string): Promise<Retrial> {
  const decision = await findDecision(service.store.reports, origin.caller, id);
  if (!decision) throw unknownDecision();
  const { request, identity, reasons, policySaid, concealed } = decision;
  if (policySaid === "nothing" && ["unauthenticated", "cross_tenant"].includes(reasons[0]!.code)) {
    const caveat =
      "The call was refused because of its token, which is not on record. This is the answer that it got then.";
    return { would: "deny", reasons, caveats: [caveat] };
  }
  const call = proposedCall(decision);
  if (!call || concealed) {
    const cause = concealed ? "its secret arguments are not on record" : "its request is not on record";
    throw new OctroiError("not_reproducible", `this call can't be tried as it was sent: ${cause}`);
  }
  const caveats = [
    request!.idempotencyKey !== undefined &&
      "Its idempotency key is left out. With it, the call may be a repeat.",
    identity && "The subject is as the service saw it then. Its token is not checked again.",
    call.environment?.resolved && "Links are as the enforcer resolved them then.",
  ];
  const trial = await tryCall(service, origin, call, identity?.verified ?? false);
  return { ...trial, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}
