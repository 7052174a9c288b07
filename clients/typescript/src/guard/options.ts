import type { EnforcerOptions } from "../enforce/index.js";
import type { Action, JsonObject, Resource, Subject } from "../messages.js";

/** What the transport knows about a request. It holds nothing from the message itself. */
export interface RequestContext {
  /** What the SDK's bearer middleware verified. */
  authInfo?: { token: string; clientId: string; scopes: string[]; extra?: JsonObject };
  sessionId?: string;
  /** The HTTP request's headers, from version 1 of the SDK. */
  requestInfo?: { headers: Record<string, string | string[] | undefined> };
  /** The HTTP request, from version 2 of the SDK. */
  request?: Request;
}

type Maybe<T> = T | undefined | Promise<T | undefined>;

export interface GuardOptions extends EnforcerOptions {
  /** The server's name in the manifest. */
  server: string;
  /** By default `authInfo.extra`'s `sub` (or else `authInfo.clientId`), `roles` and `tenant`. */
  subject?: (context: RequestContext) => Maybe<Subject>;
  /** A JWT for the service to verify, in place of `subject`. */
  subjectToken?: (context: RequestContext) => Maybe<string>;
  /** What only this server knows about the thing that a call touches. */
  resource?: (call: Action, context: RequestContext) => Maybe<Resource>;
  /**
   * Lets the client's roots reach the server, which may widen what the server can touch.
   * @default false
   */
  allowRoots?: boolean;
  /**
   * Adds the call's `ticket` to `_meta["octroi/caller"]`, for a tool that hands it to an executor.
   * @default false
   */
  passTicket?: boolean;
  /** Receives the errors that are hidden from the model, such as the address of a service that is down. */
  onError?: (error: unknown) => void;
}
