import type { ClaimRequest } from "../../state/claims.js";
import type { Queryable } from "../../store/database.js";
import type { Recording } from "../pipeline.js";
import type { IdentifiedCall, Judgement } from "../steps.js";

/** A call that the policy does not deny, inside its subject's transaction. */
export interface LockedCall {
  readonly recording: Recording;
  readonly tx: Queryable;
  readonly asked: IdentifiedCall;
  readonly policy: Judgement;
  readonly subjectKey: string;
  readonly claim: ClaimRequest;
}
