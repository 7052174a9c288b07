// The steps of a decision that change nothing. Each can only deny, and only the policy can allow.
import { isDeepStrictEqual } from "node:util";
import { identify, type Identity } from "../access/identify.js";
import { columnText, type Facets, facetsOf } from "../audit/row.js";
import type { Revision } from "../control/revision.js";
import { maskedFields } from "./answer.js";
import { examineCall, findEntry } from "./evaluate.js";
import { labelsFor } from "./labels.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import { type Answer, denial, NO_POLICY } from "./result.js";
import type { CallVerdict, IdentifiedCall, Judgement, Verdict } from "./steps.js";

/** Subject, tenant and time come from the caller's token and the service, never from the arguments. */
export function identifyCall(
  { clock, identity: rules }: Pick<Pipeline, "clock" | "identity">,
  origin: Origin,
  revision: Revision | undefined,
  request: DecideRequest,
): IdentifiedCall | Promise<IdentifiedCall> {
  const [now, startedAt] = [clock(), performance.now()];
  const { caller } = origin;
  const { action } = request;
  const server = request.environment?.server ?? caller.server;
  const entry = findEntry(revision, { action, environment: { server } });
  function identified(identity: Identity): IdentifiedCall {
    const { subject, environment } = identity;
    const facets = facetsOf({ subject, action, environment }, entry?.kind);
    facets.tenant ??= columnText(caller.tenant);
    return { origin, now, startedAt, revision, facets, entry, request, identity };
  }
  const identity = identify(rules, caller, request, now);
  return identity instanceof Promise ? identity.then(identified) : identified(identity);
}

/** A denial if a block matches, or if this replica may have missed one or may have the wrong time. */
export function findStop(
  { blocks, replica }: Pipeline,
  facets: Facets,
  now: number,
): Omit<Verdict, "policy"> | undefined {
  const block = blocks.find(facets, now);
  // The reason that the responder gave is for the record, not for the model.
  if (block) return { ...denial("blocked", `this ${block.field} is blocked`), block: block.id };
  const doubt = replica.doubt();
  return doubt === undefined ? undefined : denial("unavailable", doubt);
}

export async function checkCall(pipeline: Pipeline, asked: IdentifiedCall): Promise<CallVerdict> {
  const { origin, now, revision, facets, entry, request, identity } = asked;
  const { action, resource } = request;
  const callerId = origin.caller.id;
  if (identity.refusal) return { effect: "deny", reasons: [identity.refusal] };
  const stop = findStop(pipeline, facets, now);
  if (stop || !revision) return stop ?? NO_POLICY;

  const { subject, environment, verified } = identity;
  const call = { subject, action, resource, environment };
  const labels = await labelsFor(pipeline.store.state, revision, entry, subject, now);
  const policy = await examineCall(asked, { revision, call, facts: { now, verified, labels, callerId } });

  // A resource's URI has many spellings, and a block names the normalized one.
  const { name } = policy.action;
  const stopByName = name !== action.name && findStop(pipeline, { ...facets, tool: columnText(name) }, now);
  return (
    stopByName || findUnmetTerm(asked, policy) || { effect: policy.effect, reasons: policy.reasons, policy }
  );
}

/** An AuthZEN client reads only the yes or no, so it would run the call as sent and pass on the whole result. */
function findUnmetTerm({ origin, request }: IdentifiedCall, policy: Judgement): Answer | undefined {
  if (
    origin.api !== "authzen" ||
    policy.effect === "deny" ||
    request.environment?.properties?.completes === true
  )
    return undefined;
  const needs = "which needs a caller that sends `context.completes: true`";
  if (maskedFields(policy).length > 0) return denial("too_sensitive", `the result must be masked, ${needs}`);
  const [sent, allowed] = [request.action, policy.action].map((it) => [it.name, it.arguments ?? {}]);
  if (isDeepStrictEqual(sent, allowed)) return undefined;
  return denial("invalid_arguments", `the call may run only as normalized, with its defaults, ${needs}`);
}
