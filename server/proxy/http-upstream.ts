// The client's side of Streamable HTTP. No header of the user's request reaches it, and it follows no redirect.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type JsonObject, rpc } from "../../clients/typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";
import { decode, type Frame, readBody, readEvents } from "./frames.js";
import { mirroredHeaders } from "./mirrored-headers.js";
import type { Upstream, UpstreamListener, UrlTarget } from "./upstream.js";

const NOTIFY_TIMEOUT_MS = 5000;
const DEFAULT_RETRY_MS = 1000;
const SHORTEST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 30_000;

/** Where an event stream broke off, and when to take it up again. */
interface Resumption {
  lastEventId?: string;
  retryMs: number;
}

export class HttpUpstream implements Upstream {
  readonly #pending = new Map<unknown, { request: rpc.Request; controller: AbortController }>();
  readonly #closing = new AbortController();
  /** The headers from the handshake, sent with every later request. */
  readonly #session: Record<string, string> = {};
  readonly #inputSchemas = new Map<unknown, JsonObject>();
  #notified: Promise<unknown> = Promise.resolve();
  /** Requests wait for `initialized`, as some servers require. Waiting for more could let an allow expire. */
  #initialized?: Promise<unknown>;

  constructor(
    private readonly target: UrlTarget,
    private readonly listener: UpstreamListener,
  ) {}

  send(raw: JsonObject): void {
    const message = rpc.readMessage(raw)!;
    if (rpc.isRequest(message)) return void this.#request(message, raw);
    const cancelled =
      raw.method === "notifications/cancelled" && this.#pending.get(rpc.objectAt(raw, "params").requestId);
    if (cancelled) cancelled.controller.abort();
    // Without sessions, closing a request's stream is what cancels it.
    if (cancelled && rpc.isModern(cancelled.request.params)) return;
    if (raw.method !== "notifications/initialized") {
      this.#notified = this.#notified.then(() => this.#notify("POST", raw));
    } else if (!this.#initialized) {
      this.#initialized = this.#notify("POST", raw);
      void this.#initialized.then(() => this.#listen());
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const { controller } of this.#pending.values()) controller.abort();
    await this.#notified;
    if (this.#session["mcp-session-id"]) await this.#notify("DELETE");
  }

  async #request(request: rpc.Request, raw: JsonObject): Promise<void> {
    const { id, params } = request;
    const controller = new AbortController();
    const { signal } = controller;
    this.#pending.set(id, { request, controller });
    let cause = "The server closed the stream without a reply";
    try {
      await this.#initialized;
      const headers = rpc.isModern(params)
        ? mirroredHeaders(request, this.#inputSchemas.get(params?.name))
        : {};
      const resumption: Resumption = { retryMs: DEFAULT_RETRY_MS };
      let response = await this.#open("POST", signal, headers, raw);
      const sessionId = request.method === "initialize" && response.headers["mcp-session-id"];
      if (sessionId) this.#session["mcp-session-id"] = sessionId.toString();
      await this.#read(response, resumption, id);
      while (this.#pending.has(id) && response.statusCode === 200 && resumption.lastEventId) {
        await sleep(resumption.retryMs, undefined, { signal });
        response = await this.#open("GET", signal, { "last-event-id": resumption.lastEventId });
        await this.#read(response, resumption, id);
      }
      if (response.statusCode !== 200) cause = `The server answered with HTTP status ${response.statusCode}`;
    } catch (error) {
      cause = `The connection to the server failed (${(error as NodeJS.ErrnoException).code})`;
    }
    if (this.#pending.delete(id) && !signal.aborted) this.listener.lost(cause, id);
  }

  /** Nobody waits for an answer to these. If the server is gone, the next request says so. */
  async #notify(method: string, message?: JsonObject): Promise<void> {
    const response = await this.#open(method, AbortSignal.timeout(NOTIFY_TIMEOUT_MS), {}, message).catch(
      () => {},
    );
    response?.on("error", () => {}).resume();
  }

  /** Keeps the GET stream open for the server's own requests and notifications, if it offers one. */
  async #listen(): Promise<void> {
    const { signal } = this.#closing;
    const resumption: Resumption = { retryMs: DEFAULT_RETRY_MS };
    while (!signal.aborted) {
      try {
        const { lastEventId } = resumption;
        const response = await this.#open("GET", signal, lastEventId ? { "last-event-id": lastEventId } : {});
        if (response.statusCode !== 200 || !isEventStream(response)) return void response.destroy();
        await this.#read(response, resumption);
      } catch {
        // A broken stream is opened again, like one that ended.
      }
      await sleep(resumption.retryMs, undefined, { signal }).catch(() => {});
    }
  }

  async #open(method: string, signal: AbortSignal, more: Record<string, string>, message?: JsonObject) {
    const { url, headers: credentials } = this.target;
    const headers = {
      ...credentials,
      ...this.#session,
      ...more,
      accept: "application/json, text/event-stream",
      ...(message && { "content-type": "application/json" }),
    };
    // A pooled connection may be closed just as it is used, and a call can't safely be sent twice.
    const request = (/^https:/i.test(url) ? https : http).request(url, {
      method,
      headers,
      signal,
      agent: false,
    });
    request.on("error", () => {}).end(message && exactJson.stringify(message));
    const [response] = (await once(request, "response")) as [IncomingMessage];
    if (response.statusCode === 404 && method === "POST" && this.#session["mcp-session-id"]) {
      this.listener.lost("The server ended the session");
    }
    return response;
  }

  async #read(response: IncomingMessage, resumption: Resumption, id?: rpc.Id): Promise<void> {
    if (!isEventStream(response)) {
      const body = await readBody(response);
      return response.statusCode === 200 ? this.#deliver(body, id) : this.#deliverRefusal(body, id);
    }
    for await (const event of readEvents(response)) {
      resumption.lastEventId = event.id ?? resumption.lastEventId;
      const retryMs = event.retryMs ?? resumption.retryMs;
      resumption.retryMs = Math.min(Math.max(retryMs, SHORTEST_RETRY_MS), LONGEST_RETRY_MS);
      this.#deliver(event, id);
      if (id !== undefined && !this.#pending.has(id)) return;
    }
  }

  #deliver(frame: Frame, relatedId?: rpc.Id): void {
    const { messages, refusal } = decode(frame);
    for (const message of messages) this.#receive(message, relatedId);
    if (refusal && refusal.id !== null) this.send(refusal);
  }

  /** An error that comes with an HTTP status often has no id. */
  #deliverRefusal(frame: Frame, id?: rpc.Id): void {
    const [body] = decode(frame).messages;
    if (isObject(body) && isObject(body.error)) this.#receive({ jsonrpc: "2.0", id, error: body.error });
  }

  #receive(message: unknown, relatedId?: rpc.Id): void {
    if (isObject(message) && !("method" in message)) {
      this.#learn(this.#pending.get(message.id)?.request.method, rpc.objectAt(message, "result"));
      this.#pending.delete(message.id);
    }
    this.listener.message(message, relatedId);
  }

  #learn(method: string | undefined, result: JsonObject): void {
    if (method === "initialize" && typeof result.protocolVersion === "string") {
      this.#session["mcp-protocol-version"] = result.protocolVersion;
    }
    for (const tool of method === "tools/list" ? rpc.objectsAt(result, "tools") : []) {
      this.#inputSchemas.set(tool.name, rpc.objectAt(tool, "inputSchema"));
    }
  }
}

function isEventStream({ headers }: IncomingMessage): boolean {
  return /^text\/event-stream\b/i.test(headers["content-type"] ?? "");
}
