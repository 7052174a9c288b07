// What each step of a decision returns, for the next to take.
import type { Identity } from "../access/identify.js";
import type { Caller } from "../access/rights.js";
import type { Facets } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import type { Action, Call, Decision } from "../call.js";
import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import type { Redaction } from "../screen/rules.js";
import type { Added, PolicyInput } from "../policy-input.js";
import type { Facts } from "./input.js";
import type { DecideRequest } from "./requests.js";
import type { Answer, PolicyResult } from "./result.js";

/** Who asked, and how. */
export interface Origin {
  caller: Caller;
  api: "http" | "grpc" | "authzen" | "opa";
  traceparent?: string;
}

export interface Arrival {
  readonly origin: Origin;
  /** The one time that every step of the decision uses. */
  readonly now: number;
  readonly startedAt: number;
  readonly revision?: Revision;
  /** Who and what the request is about, for blocks and for search. */
  readonly facets: Facets;
  /** What the manifest lists under the request's name. */
  readonly entry?: Entry;
}

export interface IdentifiedCall extends Arrival {
  readonly request: DecideRequest;
  readonly identity: Identity;
}

export interface CheckedCall extends IdentifiedCall {
  readonly masked?: MaskedCall;
}

/** What the policy was given. */
export interface Evaluated {
  readonly added: Added;
  readonly input: PolicyInput;
  readonly json: string;
}

export interface ScreenedCall {
  readonly revision: Revision;
  readonly call: Call;
  readonly facts: Facts;
  readonly entry?: Entry;
  /** What an allow covers: the action as normalized. */
  readonly action: Action;
  /** The pointers of the defaults that the policy judged, and that the tool does not get. */
  readonly withheld?: readonly string[];
}

/** What a revision's manifest and policy say of a call. One that the manifest refuses is not evaluated. */
export type Judgement = ScreenedCall &
  PolicyResult &
  ({ readonly evaluated: Evaluated } | { readonly evaluated?: undefined; readonly approval?: undefined });

/** An answer that is yet to be recorded, with what led to it. */
export interface Verdict
  extends Answer, Readonly<Pick<DecisionBody, "block" | "approval" | "retryAt" | "claimed">> {
  /** What the manifest and the policy said, before state was applied. Absent if the request was stopped anyway. */
  readonly policy?: PolicyResult;
}

/** What may be stored of a call in which secrets were found. Its tool's `secret_arguments` are yet to be concealed. */
export interface MaskedCall extends Pick<IdentifiedCall, "request" | "identity"> {
  readonly input?: PolicyInput;
  readonly redactions: Redaction[];
}

export interface CallVerdict extends Verdict {
  readonly policy?: Judgement;
  /** The earlier call that this one repeats. */
  readonly previous?: Decision["previous"];
  /** Present if state was changed under this id. The verdict must then be recorded in the same transaction. */
  readonly decisionId?: string;
  /** Present if this same attempt is on record already, and gets its answer again. */
  readonly recorded?: Pick<Decision, "decisionId" | "revision" | "expiresAt">;
}
