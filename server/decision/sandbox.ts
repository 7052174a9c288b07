// The sandbox that a subject's commands need, so that an enforcer can set it up. Nothing is recorded or changed.
import type { RequiredSandbox } from "../../clients/typescript/src/messages.js";
import { identifyOrThrow } from "../access/identify.js";
import type { Call, Sandbox } from "../call.js";
import { assertNoDoubt } from "../control/replica.js";
import type { Revision } from "../control/revision.js";
import { OctroiError } from "../errors.js";
import { findEntry } from "./evaluate.js";
import { type Facts, policyInput } from "./input.js";
import { type Origin, type Pipeline, withRevision } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import { noPolicyError } from "./result.js";

export const SANDBOX_ENTRYPOINT = "mcp/pack/sandbox/required";

/** Doubt is an error here, since an enforcer takes an answer with no sandbox as leave to remove the one it has. */
export async function getSandbox(
  pipeline: Pipeline,
  { caller }: Origin,
  request: DecideRequest,
): Promise<RequiredSandbox> {
  const now = pipeline.clock();
  const { subject, environment, verified } = await identifyOrThrow(pipeline.identity, caller, request, now);
  assertNoDoubt(pipeline.replica);
  return withRevision(pipeline, async (revision) => {
    if (!revision) throw noPolicyError();
    const call = { subject, action: request.action, environment };
    const required = await requiredSandbox(revision, call, { now, verified, callerId: caller.id });
    return { revision: revision.name, ...required };
  });
}

/** The call as it would come from an agent that was set up in its working folder. */
export async function inRequiredSandbox(revision: Revision, call: Call, facts: Facts): Promise<Call> {
  const required = await requiredSandbox(revision, call, facts);
  const { cwd, sandbox: { untrustedRepository } = {} } = call.environment ?? {};
  const sandbox = required && {
    ...required.sandbox,
    writable: cwd === undefined ? [] : [cwd],
    untrustedRepository,
  };
  return { ...call, environment: { ...call.environment, sandbox } };
}

export async function requiredSandbox(
  revision: Revision,
  call: Call,
  facts: Facts,
): Promise<{ grant: string; sandbox: Sandbox } | undefined> {
  const entry = findEntry(revision, call);
  if (!entry || !revision.policy.entrypoints.includes(SANDBOX_ENTRYPOINT)) return undefined;
  const input = JSON.stringify(policyInput(call, { entry }, facts));
  const ran = await revision.policy.evaluate(SANDBOX_ENTRYPOINT, input, facts.now, facts.callerId);
  if (ran.kind === "error") throw new OctroiError("unavailable", `the policy failed: ${ran.message}`);
  return ran.kind === "value" ? (JSON.parse(ran.json) as { grant: string; sandbox: Sandbox }) : undefined;
}
