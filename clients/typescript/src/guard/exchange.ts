import type { Decision, Environment, FilteredTools, Identity, JsonObject, Subject } from "../messages.js";
import type { Reply } from "./jsonrpc.js";
import type { GuardOptions, RequestContext } from "./options.js";

/** One request of the client's, from its arrival to its reply. */
export interface Exchange {
  readonly options: GuardOptions;
  readonly method: string;
  params: JsonObject;
  readonly context: RequestContext;
  /** Aborted when the client cancels or leaves, or the server is lost. */
  readonly signal: AbortSignal;
  /** Sends the server a request on this one's behalf. Rejects once `signal` is aborted. */
  ask: (method: string, params: JsonObject) => Promise<Reply>;
  readonly catalog: Catalog;
  /** The service's latest answer to this request. */
  decision?: Decision;
  /** The allow that covers this request, whose masks then apply to its progress and logs too. */
  decisionId?: string;
  /** Of a subscription: the decision of each task that it follows. */
  tasks?: Map<unknown, string>;
}

export type Handler = (exchange: Exchange) => Promise<Reply>;

/** The server's tool definitions, cached for one connection. */
export interface Catalog {
  definitions: Map<unknown, JsonObject | undefined>;
  until: number;
  /** Counts the changes, so that a listing that overlapped one is not kept. */
  changes: number;
  /** Counts the times that the server forgot the session. It may have come back with other tools. */
  restarts: number;
}

/** The reason for an abort when the server died or broke off, so that a call's outcome is unknown. */
export class ServerLost extends Error {}

/** The server never took the request, so it had no effect. */
export class NotTaken extends ServerLost {}

/** The request was meant for a session that the server has forgotten. It can be sent again. */
export class SessionExpired extends NotTaken {
  constructor() {
    super("The server ended the session");
  }
}

export async function identityOf({ options, context }: Exchange): Promise<Identity> {
  if (options.subjectToken) return { subjectToken: await options.subjectToken(context) };
  return { subject: await (options.subject ?? subjectFromAuthInfo)(context) };
}

function subjectFromAuthInfo({ authInfo }: RequestContext): Subject | undefined {
  if (!authInfo) return undefined;
  const { sub, roles, tenant } = (authInfo.extra ?? {}) as {
    sub?: string;
    roles?: string[];
    tenant?: string;
  };
  return { id: sub ?? authInfo.clientId, roles, tenant, agent: authInfo.clientId || undefined };
}

export function environmentOf({ options, context }: Exchange): Environment {
  return { server: options.server, session: context.sessionId };
}

/** Identifies who started a task or a paused call. It stays the same when the subject's token is renewed. */
export function ownerKey({ options, context }: Exchange, subject: Subject | undefined): string {
  return JSON.stringify([options.server, context.sessionId, subject?.tenant, subject?.id]);
}

/** One user of one server, in whichever session. */
export function userKey(exchange: Exchange, subject: Subject | undefined): string {
  return ownerKey({ ...exchange, context: {} }, subject);
}

/** Which of `items` the exchange's subject may use with `method`. */
export async function filterFor(
  exchange: Exchange,
  method: string,
  items: JsonObject[],
): Promise<FilteredTools> {
  const identity = await identityOf(exchange);
  const environment = environmentOf(exchange);
  // The service reads a listing's numbers as doubles, and gRPC would refuse a schema's 64-bit `maximum`.
  const tools = JSON.parse(JSON.stringify(items)) as JsonObject[];
  return exchange.options.client.filterTools({ ...identity, environment, method, tools });
}
