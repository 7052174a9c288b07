// The HTTP requests that share one bridge, and the way back for each message.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import * as rpc from "../../clients/typescript/src/guard/jsonrpc.js";
import type { RequestContext } from "../../clients/typescript/src/guard/options.js";
import type { JsonObject } from "../../clients/typescript/src/messages.js";
import { type Bridge, openBridge, type Route } from "./bridge.js";
import { Outlet } from "./outlet.js";
import { Refusal } from "./refusal.js";

interface Awaited {
  outlet: Outlet;
  /** The requests of the same POST that have no reply yet. */
  unanswered: Set<rpc.Id>;
  /** The request as its client sent it, if the gate knows it under another id. */
  original?: rpc.Request;
}

export class Session {
  readonly #bridge: Bridge;
  readonly #awaited = new Map<unknown, Awaited>();
  #standalone?: Outlet;
  lastUsed = Date.now();

  constructor(
    route: Route,
    readonly owner: string,
  ) {
    this.#bridge = openBridge(route, (message, { relatedRequestId }) => {
      if ("method" in message) this.#announce(message, relatedRequestId);
      else this.#reply(message.id, message);
      return Promise.resolve();
    });
  }

  get lost(): Promise<string> {
    return this.#bridge.lost;
  }

  get isIdle(): boolean {
    return !this.#standalone?.isOpen && [...this.#awaited.values()].every(({ outlet }) => !outlet.isOpen);
  }

  /** A POST of a revision with sessions. Its requests go on if the client disconnects. */
  post(messages: rpc.Message[], context: RequestContext, response: ServerResponse): void {
    const ids = messages.filter(rpc.isRequest).map(({ id }) => id);
    const unanswered = new Set(ids);
    if (unanswered.size < ids.length || ids.some((id) => this.#awaited.has(id))) {
      throw new Refusal(400, "A request with this id is still in progress", { id: ids[0] });
    }
    if (ids.length === 0) response.writeHead(202).end();
    else {
      const outlet = new Outlet(response).startStream();
      for (const id of ids) this.#awaited.set(id, { outlet, unanswered });
    }
    for (const message of messages) {
      this.#bridge.gate.fromClient({ jsonrpc: "2.0", ...message }, context);
      if ("method" in message && message.method === "notifications/cancelled" && !rpc.isRequest(message)) {
        this.#reply(message.params?.requestId);
      }
    }
  }

  /** A request of revision 2026-07-28. One user's clients share the bridge, and may all pick the same ids. */
  postAlone(original: rpc.Request, context: RequestContext, response: ServerResponse): void {
    if (response.destroyed) return;
    const id = randomUUID();
    const hasToken = rpc.objectAt(original.params, "_meta").progressToken !== undefined;
    const params = hasToken ? rpc.withMeta(original.params!, { progressToken: id }) : original.params;
    this.#awaited.set(id, { outlet: new Outlet(response), unanswered: new Set([id]), original });
    response.on("close", () => {
      this.#awaited.delete(id);
      this.#bridge.gate.cancel(id);
    });
    this.#bridge.gate.fromClient({ jsonrpc: "2.0", ...original, id, params }, context);
  }

  /** A GET: the stream for messages that belong to no request. */
  listen(response: ServerResponse): void {
    this.#standalone?.end();
    this.#standalone = new Outlet(response).startStream();
  }

  async close(): Promise<void> {
    const ended = rpc.failure(
      rpc.INTERNAL_ERROR,
      "The session has ended. A call in flight may have taken effect.",
    );
    for (const id of this.#awaited.keys()) this.#reply(id, { jsonrpc: "2.0", id, ...ended });
    this.#standalone?.end();
    await this.#bridge.close();
  }

  /** A cancelled request ends with no message. */
  #reply(id: unknown, message?: JsonObject): void {
    const awaited = this.#awaited.get(id);
    if (!awaited) return;
    const { outlet, unanswered, original } = awaited;
    this.#awaited.delete(id);
    this.lastUsed = Date.now();
    unanswered.delete(id as rpc.Id);
    const reply =
      message && original ? { ...restore(message, "result", original), id: original.id } : message;
    if (unanswered.size === 0) outlet.end(reply);
    else if (reply) outlet.send(reply);
  }

  #announce(message: JsonObject, relatedId: unknown): void {
    const related = this.#awaited.get(relatedId);
    const awaited = related?.outlet.isOpen ? related : this.#likeliest();
    const outlet = awaited?.outlet ?? this.#standalone;
    if (!outlet?.isOpen && "id" in message)
      throw new Error("the client has no stream open for the server's request");
    if (!awaited?.original) outlet?.send(message);
    else if (awaited === related || message.method === "notifications/message") {
      outlet?.send(restore(message, "params", awaited.original));
    }
  }

  /** A server on stdio doesn't say which request a log or a question belongs to. */
  #likeliest(): Awaited | undefined {
    const open = [...this.#awaited.values()].filter(({ outlet }) => outlet.isOpen);
    const calls = open.filter(({ original }) => original?.method !== "subscriptions/listen");
    // Without sessions, a wrong guess would reach another client.
    return calls.length > 1 && calls[0]?.original ? undefined : calls.at(-1);
  }
}

/** Puts the client's own id and progress token back into the `field` of a message. */
function restore(message: JsonObject, field: string, { id, params }: rpc.Request): JsonObject {
  if (message[field] === undefined) return message;
  const body = rpc.readdress(rpc.objectAt(message, field), id);
  const token =
    message.method === "notifications/progress" && rpc.pick(rpc.objectAt(params, "_meta"), ["progressToken"]);
  return { ...message, [field]: { ...body, ...token } };
}
