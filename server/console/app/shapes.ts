// The parts of the API's answers that more than one page reads.

export type Right = "publish" | "read" | "audit" | "review" | "approve" | "respond";

export interface Viewer {
  id: string;
  name?: string;
  role: string;
  rights: Right[];
  tenant?: string;
  server?: string;
  subject?: { id: string; roles: string[] };
}

export interface Reason {
  code: string;
  message: string;
}

export interface Call {
  subject?: { id: string; roles?: string[]; tenant?: string; agent?: string; verified?: boolean };
  action: { name: string; method?: string; arguments?: object; kind?: string; capability?: string };
  resource?: { sensitivity?: string };
  environment?: { server?: string; session?: string };
}

export type Facet = "subject" | "agent" | "session" | "tenant" | "server" | "tool" | "kind";

interface FollowUp {
  time: string;
  caller: { id: string; name?: string };
}

export interface Outcome extends FollowUp {
  status: string;
  executor?: string;
  durationMs: number;
  redactions: { kind: string; count: number }[];
  truncated: boolean;
  result?: unknown;
}

export interface Decision extends FollowUp, Partial<Record<Facet, string>> {
  decisionId: string;
  allow: boolean;
  reasons: Reason[];
  revision?: string;
  api: string;
  grant?: string;
  traceparent?: string;
  micros: number;
  /** In a list, the start of the arguments' JSON. */
  preview?: string;
  arguments?: object;
  request?: Call & { idempotencyKey?: string };
  identity?: { subject: Call["subject"]; server?: string };
  input?: Call;
  approval?: {
    id: string;
    status: string;
    answer?: { status: string; by: string; time: string; note?: string };
  };
  canary?: boolean;
  previous?: { decisionId: string };
  retryAt?: string;
  concealed?: boolean;
  payloadRemoved?: boolean;
  redemption?: FollowUp;
  release?: FollowUp;
  outcome?: Outcome;
}

export interface DecisionPage {
  decisions: Decision[];
  next?: string;
}
