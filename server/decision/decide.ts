// The steps of a decision: identify, check blocks, admit, evaluate, apply state, record.
import type { Decision } from "../call.js";
import type { Revision } from "../control/revision.js";
import { answerOf } from "./answer.js";
import { findSecrets } from "./arguments.js";
import { checkBlocks, checkBlocksByName } from "./blocks.js";
import { type CallContext, openContext, withRevision } from "./context.js";
import { admit, evaluate, evaluateCall, findEntry } from "./evaluate.js";
import { factsOf, identifyCall } from "./identify.js";
import { labelsFor } from "./labels.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { publish } from "./publish.js";
import { callRow } from "./record.js";
import type { DecideRequest } from "./requests.js";
import { NO_POLICY, type PolicyResult } from "./result.js";
import { applyState, needsState } from "./state/apply.js";

/** Decides one call. It resolves only once the decision is committed, and rejects if that can't be known. */
export function decide(pipeline: Pipeline, origin: Origin, request: DecideRequest): Promise<Decision> {
  return withRevision(pipeline, async (revision) => {
    // Subject, tenant and time come from the caller's token and the service, never from the arguments.
    const context = await identifyCall(pipeline.identity, openContext(pipeline, origin, revision), request);
    const result = await checkCall(pipeline, context);
    // A call that changes state is recorded in the transaction that changes it.
    const applied = needsState(context, result) ? await applyState(pipeline, context) : result;
    const decision = "decisionId" in applied ? applied : await record(pipeline, context, applied);
    if (context.masked) pipeline.metrics.screened(context.masked.redactions, false);
    publish(pipeline, context, decision, () => ({
      length: (result.evaluated?.json ?? JSON.stringify(context.call)).length,
      evaluateWith: (shadow) => evaluateInShadow(pipeline, context, shadow),
    }));
    return decision;
  });
}

/** The steps that change nothing. Each can only deny, and only the policy can allow. */
export async function checkCall(pipeline: Pipeline, context: CallContext): Promise<PolicyResult> {
  const { origin, request, identity, call, revision, entry } = context;
  // This comes first, because a call that is denied for any other reason is recorded too.
  context.masked =
    revision && (await findSecrets(pipeline.screener, revision, request.action, entry, origin.caller.id));
  if (!call) return { allow: false, reasons: [identity.refusal!] };
  const blocked = checkBlocks(pipeline, context);
  if (blocked) return blocked;
  // A revision exists only once its signature has been verified.
  if (!revision) return NO_POLICY;

  const admission = admit(revision, call, context.masked !== undefined);
  const blockedByName = checkBlocksByName(pipeline, context, admission);
  if (blockedByName) return blockedByName;

  context.labels = await labelsFor(pipeline.store.state, context, revision, context.entry);
  // The result carries the normalized arguments that the policy saw, and the tool gets those.
  return (context.policyResult = await evaluate(revision, call, admission, factsOf(context)));
}

async function record(pipeline: Pipeline, context: CallContext, result: PolicyResult): Promise<Decision> {
  const decision = answerOf(pipeline, context, result, pipeline.recorder.nextId());
  await pipeline.recorder.append(callRow(pipeline, context, result, decision));
  return decision;
}

async function evaluateInShadow(
  { store, screener }: Pipeline,
  context: CallContext,
  shadow: Revision,
): Promise<PolicyResult> {
  const { now, identity, call } = context;
  const labels = await labelsFor(store.reports, context, shadow, findEntry(shadow, call!));
  return evaluateCall(shadow, call!, { now, verified: identity.verified, labels }, screener);
}
