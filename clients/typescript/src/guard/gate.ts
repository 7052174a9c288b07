// Stands between one client and one server, and sees every message of either.
import { codeOf, remedyFor } from "../errors.js";
import { isObject, isTooDeep } from "../json.js";
import type { JsonObject } from "../messages.js";
import { cleanParams, clientMayAnswer, clientMayNotify, serverMaySend } from "./allowlists.js";
import { guardCall } from "./calls.js";
import {
  type Catalog,
  type Exchange,
  type Handler,
  NotTaken,
  ServerLost,
  SessionExpired,
} from "./exchange.js";
import * as rpc from "./jsonrpc.js";
import { HANDLERS } from "./methods.js";
import type { GuardOptions, RequestContext } from "./options.js";
import { forgetTools } from "./pins.js";
import { screenObject } from "./screening.js";
import { linkServer } from "./server-link.js";
import { screenTaskNotification } from "./tasks.js";

/** Past this many of a server's own messages waiting to be screened, more are dropped. */
const MAX_BACKLOG = 1000;
/** More would let one server's flood fill the service. */
const SCREENED_AT_ONCE = 8;
const MAX_OPEN_REQUESTS = 5000;

const UNKNOWN = rpc.failure(rpc.METHOD_NOT_FOUND, "Method not found");
const ID_IN_USE = rpc.failure(rpc.INVALID_REQUEST, "A request with this id is still in progress");
const BUSY = rpc.failure(rpc.INTERNAL_ERROR, "Too many requests are in progress");
const MALFORMED = rpc.failure(rpc.INTERNAL_ERROR, "The server's reply is malformed");
const UNDELIVERED = rpc.failure(rpc.INTERNAL_ERROR, "The request could not be screened and sent");

export interface SendOptions {
  relatedRequestId?: rpc.Id;
}

export interface Ports {
  toServer(message: JsonObject, context: RequestContext): void;
  toClient(message: JsonObject, options: SendOptions): Promise<void>;
  /** Runs each request's handler in the gate's place, to trace it. */
  around?: (exchange: Exchange, handler: Handler) => Promise<rpc.Reply>;
}

type Limit = (method: string) => string | undefined;

interface OpenExchange extends Exchange {
  id: rpc.Id;
  progressToken: unknown;
  /** The method of its latest request to the server. */
  asked?: string;
  served?: Promise<void>;
  abort(reason?: Error): void;
}

export class Gate {
  readonly #options: GuardOptions;
  readonly #ports: Ports;
  readonly #open = new Map<unknown, OpenExchange>();
  readonly #serving = new Set<Promise<void>>();
  readonly #catalog: Catalog = { definitions: new Map(), until: 0, changes: 0, restarts: 0 };
  readonly #server = linkServer<OpenExchange>((message, { context }) => this.#toServer(message, context));
  /** Progress and logs keep their order, and stay ahead of the result that followed them. */
  #lastSent: Promise<unknown> = Promise.resolve();
  #backlog = 0;
  readonly #latestScreenings: Promise<unknown>[] = [];
  #outages = 0;

  constructor(options: GuardOptions, ports: Ports) {
    this.#options = { ...options };
    this.#ports = ports;
  }

  /** For a request, returns a promise that resolves once it has been answered or given up. */
  fromClient(raw: unknown, context: RequestContext = {}): Promise<void> | undefined {
    const message = isTooDeep(raw) ? undefined : rpc.readMessage(raw);
    if (!message) {
      const id = isObject(raw) && "method" in raw ? raw.id : undefined;
      if (rpc.isId(id)) void this.#toClient({ id, ...rpc.failure(rpc.INVALID_REQUEST, "Invalid request") });
    } else if (rpc.isRequest(message)) return this.#accept(message, context);
    else if (!("method" in message)) {
      if (clientMayAnswer(this.#options, message)) this.#toServer(message, context);
    } else if (message.method === "notifications/cancelled") this.cancel(message.params?.requestId);
    else if (clientMayNotify(this.#options, message.method)) {
      const params = message.params && { params: cleanParams(this.#options, message.params) };
      this.#toServer({ ...message, ...params }, context);
    }
    return undefined;
  }

  /** Resolves once the message has been passed on. `limit` may give a reason to turn away one that is no reply. */
  async fromServer(raw: unknown, sendOptions: SendOptions = {}, limit?: Limit): Promise<void> {
    const message = rpc.readMessage(raw);
    if (message && "method" in message) return this.#relay(message, sendOptions, limit);
    const id = isObject(raw) && !("method" in raw) ? raw.id : undefined;
    if (!rpc.isId(id)) return;
    const owner = this.#server.ownerOf(id);
    this.#server.settle(id, message ?? MALFORMED);
    // The listing that a call needs for its pin is not passed on, and the call may yet take hours.
    if (owner?.asked === owner?.method) await owner?.served;
  }

  /** Cancels a request of the client's. It gets no reply. */
  cancel(id: unknown): void {
    this.#open.get(id)?.abort();
    this.#open.delete(id);
  }

  /** The client has gone. */
  close(): void {
    for (const id of this.#open.keys()) this.cancel(id);
  }

  /** The server has gone, or, given `id`, will never answer that request of the guard's. */
  lose(cause: string, id?: rpc.Id): void {
    const lost = id === undefined ? [...this.#open.values()] : [this.#server.ownerOf(id)];
    for (const exchange of lost) exchange?.abort(new ServerLost(cause));
  }

  /** The server turned that request of the guard's away, or it could not be sent. */
  refuse(cause: string, id: rpc.Id): void {
    this.#server.ownerOf(id)?.abort(new NotTaken(cause));
  }

  /** That request of the guard's was not taken, because its session has given way to a new one. */
  expire(id: rpc.Id): void {
    this.#server.fail(id, new SessionExpired());
  }

  /** From now on, requests go to a new session of the server's. */
  restart(): void {
    this.#catalog.restarts++;
    forgetTools(this.#catalog);
  }

  /** Resolves when every request so far has been answered or given up, and its outcome sent to the service. */
  async settled(): Promise<void> {
    await Promise.all(this.#serving);
  }

  #accept({ id, method, params = {} }: rpc.Request, context: RequestContext): Promise<void> | undefined {
    const handler = HANDLERS.get(method);
    if (!handler) return void this.#toClient({ id, ...UNKNOWN });
    if (this.#open.has(id)) return void this.#toClient({ id, ...ID_IN_USE });
    if (this.#open.size >= MAX_OPEN_REQUESTS) return void this.#toClient({ id, ...BUSY });
    const controller = new AbortController();
    const exchange: OpenExchange = {
      id,
      method,
      params: cleanParams(this.#options, params),
      progressToken: rpc.objectAt(params, "_meta").progressToken,
      context,
      options: this.#options,
      catalog: this.#catalog,
      signal: controller.signal,
      abort: (reason) => controller.abort(reason),
      ask: (...request) => this.#ask(exchange, ...request),
    };
    this.#open.set(id, exchange);
    const serving = this.#serve(exchange, handler).finally(() => this.#serving.delete(serving));
    this.#serving.add(serving);
    return (exchange.served = serving);
  }

  /** A decided call is not simply sent again: `sendCall` first checks that its allow still holds. */
  #ask(exchange: OpenExchange, method: string, params: JsonObject): Promise<rpc.Reply> {
    exchange.asked = method;
    return this.#server.ask(exchange, method, params).catch((reason) => {
      if (!(reason instanceof SessionExpired) || HANDLERS.get(method) === guardCall) throw reason;
      return this.#server.ask(exchange, method, params);
    });
  }

  async #serve(exchange: OpenExchange, handler: Handler): Promise<void> {
    const { id } = exchange;
    const replying = this.#ports.around?.(exchange, handler) ?? handler(exchange);
    const reply = await replying.catch((error) => this.#explain(exchange, error));
    await this.#lastSent;
    if (this.#open.get(id) !== exchange) return;
    this.#open.delete(id);
    await this.#toClient({
      id,
      ...("result" in reply ? { result: rpc.withSubscriptionId(reply.result, id) } : { error: reply.error }),
    });
  }

  /** Says why there is no reply. It never quotes the error, which has not been screened. */
  #explain({ signal, decisionId }: Exchange, error: unknown): rpc.Reply {
    if (!signal.aborted) this.#options.onError?.(error);
    const cause = error instanceof ServerLost ? error.message : `The reply is withheld (${causeOf(error)})`;
    const undecided = error instanceof NotTaken ? " Nothing was run." : "";
    const effect = decisionId ? ` The call may have taken effect. Decision ${decisionId}.` : undecided;
    return rpc.failure(rpc.INTERNAL_ERROR, `${cause}.${effect}`);
  }

  async #relay(
    message: rpc.Request | rpc.Notification,
    sendOptions: SendOptions,
    limit?: Limit,
  ): Promise<void> {
    if (message.method === "notifications/tools/list_changed") forgetTools(this.#catalog);
    if (!serverMaySend(this.#options, message.method)) return this.#block(message, UNKNOWN);
    const excess = limit?.(message.method);
    if (excess) return this.#block(message, rpc.failure(rpc.INTERNAL_ERROR, excess));
    if (this.#backlog >= MAX_BACKLOG) return this.#block(message, UNDELIVERED);
    const call = this.#relatedCall(message.params, sendOptions);
    const screening = this.#screenInTurn(() =>
      message.method === "notifications/tasks"
        ? screenTaskNotification(call, message.params)
        : message.params && screenObject(this.#options, message.params, call?.decisionId),
    );
    this.#backlog++;
    const sent = Promise.allSettled([screening, this.#lastSent]).then(([screened]) => {
      this.#backlog--;
      if (screened.status === "rejected") return this.#block(message, UNDELIVERED);
      const params = screened.value && { params: rpc.withSubscriptionId(screened.value, call?.id) };
      const relatedRequestId = call && this.#open.get(call.id) === call ? call.id : undefined;
      return this.#toClient({ ...message, ...params }, { ...sendOptions, relatedRequestId });
    });
    this.#lastSent = sent;
    return sent;
  }

  /** An outage fails all that is waiting, or a reply would wait behind a time-out for each message. */
  #screenInTurn(screen: () => Promise<JsonObject> | undefined): Promise<JsonObject | undefined> {
    const outages = this.#outages;
    const latest = this.#latestScreenings;
    const screening = Promise.resolve(latest.length === SCREENED_AT_ONCE && latest.shift()).then(() => {
      if (outages !== this.#outages) throw new Error("the service failed an earlier message");
      return screen();
    });
    latest.push(
      screening.then(
        () => {},
        (error) => remedyFor(error) === "retry" && this.#outages++,
      ),
    );
    return screening;
  }

  #relatedCall(params: JsonObject = {}, { relatedRequestId }: SendOptions): OpenExchange | undefined {
    const related = this.#server.ownerOf(
      relatedRequestId ?? rpc.objectAt(params, "_meta")[rpc.SUBSCRIPTION_ID],
    );
    if (related || params.progressToken === undefined) return related;
    return [...this.#open.values()].find(({ progressToken }) => progressToken === params.progressToken);
  }

  /** A request of the server's gets an error. A notification is just dropped. */
  #block(message: rpc.Message, reply: rpc.Reply): void {
    if (rpc.isRequest(message)) this.#toServer({ id: message.id, ...reply }, {});
  }

  #toServer(message: rpc.Message, context: RequestContext): void {
    this.#ports.toServer({ jsonrpc: "2.0", ...message }, context);
  }

  async #toClient(message: rpc.Message, sendOptions: SendOptions = {}): Promise<void> {
    try {
      await this.#ports.toClient({ jsonrpc: "2.0", ...message }, sendOptions);
    } catch (error) {
      this.#options.onError?.(error);
      this.#block(message, UNDELIVERED);
    }
  }
}

function causeOf(error: unknown): string {
  return remedyFor(error) === "retry" ? "unavailable" : (codeOf(error) ?? "error");
}
