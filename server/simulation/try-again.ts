// A recorded call, tried against the active policy as it was sent.
import { findDecision } from "../audit/search/search.js";
import { proposedCall } from "../audit/stored.js";
import type { Call } from "../call.js";
import { unknownDecision } from "../decision/allowed.js";
import type { ListedPath } from "../decision/jobs.js";
import { pathsToResolve, withResolved } from "../decision/paths.js";
import { type DecisionService, type Origin, withRevision } from "../decision/pipeline.js";
import { type Trial, tryCall } from "../decision/try.js";
import { OctroiError } from "../errors.js";

const OTHER_BUNDLE =
  "The enforcer looked at the disk for another bundle. What it would find for this one may change the answer.";

export async function tryAgain(service: DecisionService, origin: Origin, id: string): Promise<Trial> {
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
  const verified = identity?.verified ?? false;
  const { resolved, sandbox } = call.environment ?? {};
  const isOtherBundle = service.revisions.active?.name !== decision.revision;
  // Paths that only this bundle names were not resolved, and would deny the call for that alone.
  const listed = isOtherBundle && resolved ? await pathsUnderActive(service, origin, call, verified) : [];
  const known = resolved && { ...Object.fromEntries(listed.map(({ path }) => [path, []])), ...resolved };
  const trial = await tryCall(service, origin, withResolved(call, known), verified);
  const caveats = [
    ...trial.caveats,
    request!.idempotencyKey !== undefined &&
      "Its idempotency key is left out. With it, the call may be a repeat.",
    identity && "The subject is as the service saw it then. Its token is not checked again.",
    resolved && (listed.length > 0 ? OTHER_BUNDLE : "Links are as the enforcer resolved them then."),
    sandbox && isOtherBundle && "Its sandbox was set up for another bundle.",
  ];
  const diskUnseen = listed.length > 0 || trial.diskUnseen;
  return { ...trial, diskUnseen, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}

function pathsUnderActive(
  service: DecisionService,
  origin: Origin,
  call: Call,
  verified: boolean,
): Promise<ListedPath[]> {
  const facts = { now: service.clock(), verified, callerId: origin.caller.id };
  return withRevision(service, async (revision) =>
    revision ? (await pathsToResolve(revision, call, facts.callerId, () => facts)).paths : [],
  );
}
