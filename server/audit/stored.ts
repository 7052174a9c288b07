// Rows as they are read back.
import { setImmediate } from "node:timers/promises";
import type { Call, Reason, Subject } from "../call.js";
import type { PolicyInput } from "../policy-input.js";
import type { Redaction } from "../screen/rules.js";
import type { Database, Queryable } from "../store/database.js";
import { columnText, type Facet, type Facets, FACETS, type RowType } from "./row.js";

export interface StoredRow extends Record<Facet, string | null> {
  id: string;
  type: RowType;
  decision: string | null;
  allow: boolean | null;
  reason: string | null;
  revision: string | null;
  body: string;
  /** Null when it has expired or was erased. */
  payload: string | null;
}

const COLUMNS = ["id", "type", "decision", ...FACETS, "allow", "reason", "revision", "body"]
  .map((name) => `r.${name}`)
  .join(", ");

/** Selects a `StoredRow` from `octroi.records r`. */
export const COLUMNS_WITHOUT_PAYLOAD = `${COLUMNS}, NULL AS payload`;

export interface CallerStamp {
  id: string;
  name?: string;
}

export type Effect = "allow" | "confirm" | "approval" | "deny";

/** The reason of a confirm, whose row has `allow` false. */
export const CONFIRM_REASON = "confirm_required";

/** Whether a call with this answer may run, and so has an outcome. */
export function mayRun(effect: Effect): boolean {
  return effect === "allow" || effect === "confirm";
}

export function effectOfRow({ allow, reason }: Partial<Pick<StoredRow, "allow" | "reason">>): Effect {
  return allow ? "allow" : reason === CONFIRM_REASON ? "confirm" : "deny";
}

export interface DecisionBody {
  /** The clock that the policy saw. */
  time: string;
  /** For a call in a session, its replica's monotonic clock on arrival, which orders calls of one millisecond. */
  arrivalMicros?: number;
  api: string;
  /** The rule that was asked for through OPA's API. */
  path?: string;
  caller: CallerStamp;
  traceparent?: string;
  /** Every reason's code. Their messages may quote arguments, so they are in the payload. */
  codes: string[];
  /** The time from arrival until the row was queued for commit, and the part spent evaluating. */
  micros: number;
  evaluationMicros?: number;
  grant?: string;
  expiresAt?: string;
  ticketDigest?: string;
  /** Whether the call claimed an idempotency key, a dedupe window or part of a budget. */
  claimed?: boolean;
  /** How its result is to be screened. */
  maskedFields?: string[];
  maxBytes?: number;
  approval?: { id: string; status: string; expiresAt: string; decidedBy?: string };
  previous?: { decisionId: string };
  retryAt?: string;
  /** The policy's own result, where state changed the answer. */
  policySaid?: Effect | "nothing";
  /** Whether the subject may have had labels that were not read, since nothing depended on them. */
  labelsUnread?: boolean;
  /** The block that stopped it. */
  block?: string;
  /** Whether secrets were replaced by masks or keyed digests. */
  concealed?: boolean;
  /** Whether its arguments held a canary. */
  canary?: true;
}

export interface Decided {
  decision: StoredRow;
  body: DecisionBody;
}

export interface DecisionPayload {
  salt?: string;
  /** The request as sent, without any `subjectToken`. */
  request?: Partial<Call> & { requestId?: string; idempotencyKey?: string };
  /** The subject and server, when a verified token or a binding supplied part of them. */
  identity?: { subject: Subject; server?: string; verified: boolean };
  /** Absent when the call did not reach the policy. For a query through OPA's API, it is any JSON. */
  input?: PolicyInput;
  /** The pointers of the defaults in the input's arguments that the tool did not get. */
  withheld?: string[];
  reasons: Reason[];
}

/** The call as it was sent, with the identity that the service determined. */
export function proposedCall({
  request,
  identity,
}: Pick<DecisionPayload, "request" | "identity">): Call | undefined {
  const subject = identity?.subject ?? request?.subject;
  if (!subject || !request?.action) return undefined;
  const environment = { ...request.environment, server: identity?.server };
  const { action, resource } = request;
  return {
    subject,
    action,
    resource,
    environment: identity?.server === undefined ? request.environment : environment,
  };
}

export interface OutcomeBody {
  caller: CallerStamp;
  executor?: string;
  /** A digest of the attempt's `requestId`. */
  attempt?: string;
  durationMs: number;
  digest?: string;
  redactions: Redaction[];
  truncated: boolean;
  canary: boolean;
}

export function storedFacets(row: StoredRow): Facets {
  const facets: Facets = {};
  for (const facet of FACETS) facets[facet] = row[facet] ?? undefined;
  return facets;
}

/** What a reader is bound to. */
export interface Scope {
  tenant?: string;
  server?: string;
}

export function isBound({ tenant, server }: Scope): boolean {
  return (tenant ?? server) !== undefined;
}

export function isInScope({ tenant, server }: Scope, row: Pick<StoredRow, "tenant" | "server">): boolean {
  const fits = (bound: string | undefined, column: string | null): boolean =>
    bound === undefined || columnText(bound) === column;
  return fits(tenant, row.tenant) && fits(server, row.server);
}

/** A new day has no statistics, and PostgreSQL could choose to read or sort all of it. */
export const PLAN_BY_INDEX =
  "SET LOCAL enable_sort = off; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off";

/**
 * Reads under row-level security: a bound reader sees no row beyond its scope, whatever it asks. Each statement has its
 * own transaction, so no lock is held between pages.
 */
export function pageReader(db: Database, scope: Scope = {}): Queryable {
  return {
    async query<Row>(sql: string, values?: unknown[]) {
      // PGlite never yields to the event loop, so yield here to let waiting decisions run.
      await setImmediate();
      return db.transaction(async (tx) => {
        await tx.script(PLAN_BY_INDEX);
        if (isBound(scope)) await confine(tx, scope);
        return tx.query<Row>(sql, values);
      });
    },
  };
}

function confine(tx: Queryable, { tenant, server }: Scope): Promise<unknown> {
  return tx.query("SELECT octroi.confine($1, $2)", [columnText(tenant), columnText(server)]);
}
