// What the service adds to a call to make the policy's input.
import type { Call } from "../call.js";
import type { Admitted } from "../manifest/manifest.js";
import { type Added, buildInput, type PolicyInput } from "../policy-input.js";
import { isoTime } from "../time/clock.js";

/** What the service knows of a call, and no caller can claim. */
export interface Facts {
  now: number;
  verified: boolean;
  labels?: string[];
  /** For a policy case: judge the call as if no server only observed. */
  enforce?: boolean;
  /** The caller's id, so that the workers are shared fairly between callers. The policy does not see it. */
  callerId?: string;
}

export function addedBy(
  admitted: Partial<Admitted> | undefined,
  { now, verified, labels }: Facts,
  observing = false,
): Added {
  return {
    time: isoTime(now),
    name: admitted?.name,
    arguments: admitted?.arguments,
    capability: admitted?.entry?.capability,
    kind: admitted?.entry?.kind,
    owner: admitted?.entry?.owner,
    sensitivity: admitted?.sensitivity,
    targets: admitted?.targets,
    labels: labels?.length ? labels : undefined,
    verified: verified || undefined,
    observing: observing || undefined,
  };
}

export function policyInput(call: Call, admitted: Partial<Admitted> | undefined, facts: Facts): PolicyInput {
  return buildInput(call, addedBy(admitted, facts));
}
