// What a live decision hands to the shadow bundle.
import type { Facets } from "../audit/row.js";
import type { Revision } from "../control/revision.js";
import type { PolicyResult } from "./result.js";
import type { Judgement } from "./steps.js";

/** A call, or a query of OPA's API. */
export type Asked = Judgement | { path: string; input?: string; now: number };

export interface Answered {
  decisionId: string;
  facets: Facets;
  revision: Revision;
  result: PolicyResult;
  asked: Asked;
}

export interface Shadowing {
  /** Returns at once. */
  offer(answered: Answered): void;
  /** Records the counts that have built up since the last time. */
  flush(): Promise<void>;
}
