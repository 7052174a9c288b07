// Everything known about one request while it is decided. Each step adds what it finds.
import type { Identity } from "../access/identify.js";
import type { Facets } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import type { Call, Decision } from "../call.js";
import type { Block } from "../control/blocks.js";
import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import type { MaskedArguments } from "../screen/rules.js";
import type { Origin, Pipeline } from "./pipeline.js";
import type { DecideRequest } from "./requests.js";
import type { PolicyResult } from "./result.js";

export interface Context {
  origin: Origin;
  /** The one time that every step of the decision uses. */
  now: number;
  startedAt: number;
  revision?: Revision;
  /** Who and what the request is about, for blocks and for search. */
  facets: Facets;
  /** What the manifest lists under the request's name. */
  entry?: Entry;
  /** The block that stopped the request. */
  block?: Block;
  /** What the manifest and the policy said, before state was applied. Absent if the request was stopped earlier. */
  policyResult?: PolicyResult;
}

export interface CallContext extends Context, Pick<DecisionBody, "approval" | "retryAt" | "claimed"> {
  request: DecideRequest;
  identity: Identity;
  /** Absent when the subject was refused. */
  call?: Call;
  /** Present if a secret was found in the arguments. The record keeps this copy of them. */
  masked?: MaskedArguments;
  /** The subject's labels, if the policy was given them. */
  labels?: string[];
  /** The earlier call that this one repeats. */
  previous?: Decision["previous"];
}

export function openContext(
  { clock }: Pipeline,
  origin: Origin,
  revision: Revision | undefined,
  facets: Facets = {},
): Context {
  return { origin, now: clock(), startedAt: performance.now(), revision, facets };
}

/** Keeps the active revision loaded until `work` ends, even if another is activated meanwhile. */
export async function withRevision<T>(
  { revisions }: Pipeline,
  work: (revision: Revision | undefined) => Promise<T>,
): Promise<T> {
  const revision = revisions.active?.hold();
  try {
    return await work(revision);
  } finally {
    revision?.release();
  }
}
