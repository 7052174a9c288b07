// What each step of a decision returns, for the next to take.
import type { Hold } from "../access/capacity.js";
import type { Identity } from "../access/identify.js";
import type { Caller } from "../access/rights.js";
import type { Facets, Row } from "../audit/row.js";
import type { DecisionBody } from "../audit/stored.js";
import type { Action, Call, Decision } from "../call.js";
import type { Revision } from "../control/revision.js";
import type { Entry } from "../manifest/manifest.js";
import type { Redaction } from "../screen/rules.js";
import type { Facts } from "./input.js";
import type { DecideRequest } from "./requests.js";
import type { Answer, PolicyResult } from "./result.js";
import type { Patch } from "./ticket.js";

/** Who asked, and how. */
export interface Origin {
  caller: Caller;
  api: "http" | "grpc" | "authzen" | "opa";
  traceparent?: string;
  /** The bytes of the answer, in the caller's share. Absent where an answer shows no earlier result. */
  unread?: Hold;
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

/** What the record keeps of a call. */
export interface KeptCall extends Required<Pick<Row, "payload" | "payloadDigest" | "terms">> {
  /** Whether it has a secret, which the payload doesn't. */
  readonly concealed?: boolean;
  /** What turns the payload's arguments into those that the tool gets. */
  readonly patches?: Patch[];
  /** If secrets were found by their looks: their kinds, and the tool's name without them. */
  readonly redactions?: Redaction[];
  readonly tool?: string;
}

/** What a revision's manifest and policy say of a call. */
export interface Judgement extends PolicyResult {
  readonly revision: Revision;
  readonly call: Call;
  readonly facts: Facts;
  readonly entry?: Entry;
  /** The action as the policy saw it: normalized, and with every default. */
  readonly judged: Action;
  /** What an allow covers. It lacks the defaults that the allow does not rest on. */
  readonly action: Action;
  /** What the policy was given, as JSON. Only `evaluateCall` gives it. */
  readonly input?: string;
  /** Present for a request that was checked to the end. Its payload has the policy's reasons. */
  readonly kept?: KeptCall;
}

/** An answer that is yet to be recorded, with what led to it. */
export interface Verdict
  extends Answer, Readonly<Pick<DecisionBody, "block" | "approval" | "retryAt" | "claimed">> {
  /** What the manifest and the policy said, before state was applied. Absent if the request was stopped anyway. */
  readonly policy?: PolicyResult;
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
