// The HTTP requests that share one bridge, and which response each message is sent on.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { type JsonObject, type Ports, type RequestContext, rpc } from "../typescript/src/guard/index.js";
import type { User } from "./access.js";
import { type Bridge, openBridge, type Route } from "./bridge.js";
import type { Quota } from "./quota.js";
import { ResponseStream } from "./response-stream.js";
import { HttpError } from "./http-error.js";

interface PendingRequest {
  stream: ResponseStream;
  /** The requests of the same POST that have no reply yet. */
  unanswered: Set<rpc.Id>;
  /** The request as its client sent it, if the gate knows it under another id. */
  original?: rpc.Request;
}

export class Session {
  readonly #bridge: Bridge;
  readonly #pending = new Map<unknown, PendingRequest>();
  #standalone?: ResponseStream;
  lastUsed = performance.now();

  constructor(
    route: Route,
    /** With the token of their latest request. */
    public user: User,
    readonly quota: Quota,
    /** The end of the session whose place this one takes. */
    after?: Promise<void>,
  ) {
    const toClient: Ports["toClient"] = (message, { relatedRequestId }) => {
      if ("method" in message) this.#sendToClient(message, relatedRequestId);
      else this.#reply(message.id, message);
      return Promise.resolve();
    };
    this.#bridge = openBridge(route, toClient, { quota, user: () => this.user, after });
  }

  get lost(): Promise<string> {
    return this.#bridge.lost;
  }

  get isIdle(): boolean {
    return !this.#standalone?.isOpen && [...this.#pending.values()].every(({ stream }) => !stream.isOpen);
  }

  /** The requests that have no reply yet, apart from subscriptions, which never get one. */
  get inFlight(): number {
    return [...this.#pending.values()].filter(({ original }) => original?.method !== "subscriptions/listen")
      .length;
  }

  /** A POST of a revision with sessions. Its requests go on if the client disconnects. Resolves when they are over. */
  async post(messages: rpc.Message[], context: RequestContext, response: ServerResponse): Promise<void> {
    const ids = messages.filter(rpc.isRequest).map(({ id }) => id);
    const unanswered = new Set(ids);
    if (unanswered.size < ids.length || ids.some((id) => this.#pending.has(id))) {
      throw new HttpError(400, "A request with this id is still in progress", { id: ids[0] });
    }
    if (ids.length === 0) response.writeHead(202).end();
    else {
      const stream = new ResponseStream(response, this.quota).startStream();
      for (const id of ids) this.#pending.set(id, { stream, unanswered });
    }
    const served = messages.map(async (message) => {
      if ("method" in message && message.method === "notifications/cancelled" && !rpc.isRequest(message)) {
        this.#reply(message.params?.requestId);
      }
      return this.#bridge.gate.fromClient({ jsonrpc: "2.0", ...message }, context);
    });
    await Promise.all(served);
  }

  /** A request of revision 2026-07-28. One user's clients share the bridge, and may all pick the same ids. */
  async postStateless(
    original: rpc.Request,
    context: RequestContext,
    response: ServerResponse,
  ): Promise<void> {
    if (response.destroyed) return;
    const id = randomUUID();
    const hasToken = rpc.objectAt(original.params, "_meta").progressToken !== undefined;
    const params = hasToken ? rpc.withMeta(original.params!, { progressToken: id }) : original.params;
    this.#pending.set(id, {
      stream: new ResponseStream(response, this.quota),
      unanswered: new Set([id]),
      original,
    });
    response.on("close", () => {
      this.#pending.delete(id);
      this.#bridge.gate.cancel(id);
    });
    await this.#bridge.gate.fromClient({ jsonrpc: "2.0", ...original, id, params }, context);
  }

  /** A GET: the stream for messages that belong to no request. */
  listen(response: ServerResponse): void {
    this.#standalone?.end();
    this.#standalone = new ResponseStream(response, this.quota).startStream();
  }

  async close(): Promise<void> {
    const ended = rpc.failure(
      rpc.INTERNAL_ERROR,
      "The session has ended. A call in flight may have taken effect.",
    );
    for (const id of this.#pending.keys()) this.#reply(id, { jsonrpc: "2.0", id, ...ended });
    this.#standalone?.end();
    await this.#bridge.close();
  }

  /** A cancelled request ends with no message. */
  #reply(id: unknown, message?: JsonObject): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    const { stream, unanswered, original } = pending;
    this.#pending.delete(id);
    this.lastUsed = performance.now();
    unanswered.delete(id as rpc.Id);
    const reply =
      message && original ? { ...restore(message, "result", original), id: original.id } : message;
    if (unanswered.size === 0) stream.end(reply);
    else if (reply) stream.send(reply);
  }

  #sendToClient(message: JsonObject, relatedId: unknown): void {
    const related = this.#pending.get(relatedId);
    const pending = related?.stream.isOpen ? related : this.#likeliestRequest();
    const stream = pending?.stream ?? this.#standalone;
    if (!stream?.isOpen && "id" in message)
      throw new Error("the client has no stream open for the server's request");
    if (!pending?.original) stream?.send(message);
    else if (pending === related || message.method === "notifications/message") {
      stream?.send(restore(message, "params", pending.original));
    }
  }

  /** A server on stdio doesn't say which request a log or a question belongs to. */
  #likeliestRequest(): PendingRequest | undefined {
    const open = [...this.#pending.values()].filter(({ stream }) => stream.isOpen);
    const calls = open.filter(({ original }) => original?.method !== "subscriptions/listen");
    // Without sessions, a wrong guess would reach another client.
    return calls.length > 1 && calls[0]?.original ? undefined : calls.at(-1);
  }
}

/** Puts the client's own id and progress token back into the `field` of a message. */
function restore(message: JsonObject, field: string, { id, params }: rpc.Request): JsonObject {
  if (message[field] === undefined) return message;
  const body = rpc.withSubscriptionId(rpc.objectAt(message, field), id);
  const token =
    message.method === "notifications/progress" && rpc.pick(rpc.objectAt(params, "_meta"), ["progressToken"]);
  return { ...message, [field]: { ...body, ...token } };
}
