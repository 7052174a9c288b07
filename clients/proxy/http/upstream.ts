// The client's side of Streamable HTTP, for one session of the server's.
import { codeOf, isObject, type JsonObject, rpc } from "../../typescript/src/guard/index.js";
import { exactJson } from "../exact-json.js";
import { decode, type Frame, readWhole, TOO_LARGE, withheldReply } from "../frames.js";
import { takeIn } from "../intake.js";
import { mirroredHeaders } from "../mirrored-headers.js";
import { NotSent } from "../not-sent.js";
import { type Quota, REQUEST_BYTES } from "../quota.js";
import type { Upstream, UpstreamListener, UrlTarget } from "../upstream.js";
import { type HttpClient, httpClient, type HttpRequest, type HttpResponse } from "./client.js";
import { EventTooLarge, isEventStream, pause, readEvents, type Resumption } from "./events.js";
import { type Failure, isTemporary, readFailure } from "./statuses.js";

const NOTIFY_TIMEOUT_MS = 5000;
/** How many attempts in a row to resume a request's stream may fail. */
const MAX_RESUME_FAILURES = 4;
const NO_REPLY: Failure = { kind: "lost", cause: "The server closed the stream without a reply" };

interface Pending {
  request: rpc.Request;
  /** Aborted once the request has its reply, or is cancelled. */
  done: AbortController;
  /** The server took it with a 202, so its reply can only come on the GET stream. */
  isDeferred?: boolean;
}

export class HttpUpstream implements Upstream {
  readonly #http: HttpClient;
  readonly #pending = new Map<unknown, Pending>();
  readonly #closing = new AbortController();
  /** The headers from the handshake, sent with every later request. */
  readonly #session: Record<string, string> = {};
  readonly #inputSchemas = new Map<unknown, JsonObject>();
  #notified: Promise<unknown> = Promise.resolve();
  /** Requests wait for the handshake, as some servers require. Waiting for more could let an allow expire. */
  #handshake?: Promise<unknown>;
  #isInitialized = false;
  #isListening = false;

  constructor(
    target: UrlTarget,
    private readonly listener: UpstreamListener,
    private readonly quota: Quota,
  ) {
    this.#http = httpClient(target);
  }

  send(raw: JsonObject): void {
    const message = rpc.readMessage(raw)!;
    if (rpc.isRequest(message)) {
      const settled = this.#request(message, raw);
      if (message.method === "initialize") this.#handshake = settled;
    } else if (raw.method === "notifications/initialized") this.#initialize(raw);
    else {
      const cancelled =
        raw.method === "notifications/cancelled" && this.#settle(rpc.objectAt(raw, "params").requestId);
      // Without sessions, closing a request's stream is what cancels it.
      if (cancelled && rpc.isModern(cancelled.params)) return;
      if (this.quota.excess("begun")) return;
      const release = this.quota.hold(exactJson.stringify(raw).length + REQUEST_BYTES);
      this.#notified = this.#notified.then(() => this.#notify("POST", raw)).finally(release);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const id of this.#pending.keys()) this.#settle(id);
    await this.#notified;
    if (this.#hasSession) await this.#notify("DELETE");
  }

  get #hasSession(): boolean {
    return "mcp-session-id" in this.#session;
  }

  #initialize(notification: JsonObject): void {
    if (this.#isInitialized) return;
    this.#isInitialized = this.#isListening = true;
    this.#handshake = Promise.resolve(this.#handshake).then(() => this.#notify("POST", notification));
    void this.#handshake.then(() => this.#listen());
  }

  async #request(request: rpc.Request, raw: JsonObject): Promise<void> {
    const pending = { request, done: new AbortController() };
    this.#pending.set(request.id, pending);
    const failure = await this.#post(pending, raw).catch(failureOf);
    if (failure) this.#fail(request.id, failure);
  }

  async #post(pending: Pending, raw: JsonObject): Promise<Failure | undefined> {
    const { request, done } = pending;
    const { id, method, params } = request;
    await this.#handshake;
    const headers = rpc.isModern(params)
      ? mirroredHeaders(request, this.#inputSchemas.get(params?.name))
      : {};
    const response = await this.#open("POST", done.signal, headers, raw);
    if (response.status >= 300) return readFailure(response, this.#hasSession, request);
    const sessionId = method === "initialize" && response.header("mcp-session-id");
    if (sessionId) this.#session["mcp-session-id"] = sessionId;
    if (response.status !== 202 && isEventStream(response)) return this.#follow(response, pending);
    await takeIn(response.body, readWhole, this.quota, (frame) => this.#deliver(frame, id));
    pending.isDeferred = response.status === 202 && this.#isListening;
    return pending.isDeferred ? undefined : NO_REPLY;
  }

  /** Reads a request's stream until the reply, and resumes it each time that it ends or breaks. */
  async #follow(first: HttpResponse, { request: { id }, done: { signal } }: Pending): Promise<Failure> {
    const resumption: Resumption = {};
    let response: HttpResponse | undefined = first;
    let failure = NO_REPLY;
    for (
      let failures = 0;
      failures < MAX_RESUME_FAILURES;
      failures = response?.status === 200 ? 0 : failures + 1
    ) {
      if (response?.status === 200 || response === first) {
        failure = await this.#read(response, resumption, id).then(() => NO_REPLY, failureOf);
      }
      response?.body.destroy();
      if (signal.aborted || !resumption.lastEventId) break;
      await pause(resumption, failures, signal);
      response = await this.#openStream(resumption, signal).catch(() => undefined);
      if (response && !(response.status === 200 ? isEventStream(response) : isTemporary(response.status)))
        break;
    }
    response?.body.destroy();
    return failure;
  }

  /** Keeps the GET stream open for the server's own requests and notifications, if it offers one. */
  async #listen(): Promise<void> {
    const { signal } = this.#closing;
    const resumption: Resumption = {};
    let wasOpen = false;
    for (let failures = 0; !signal.aborted; await pause(resumption, failures++, signal)) {
      try {
        const response = await this.#openStream(resumption, signal);
        if (response.status === 200 && isEventStream(response)) {
          [wasOpen, failures] = [true, 0];
          await this.#read(response, resumption);
          continue;
        }
        const { kind } = await readFailure(response, this.#hasSession);
        // A server that has no GET route at all answers 404 too.
        if (wasOpen && kind === "expired") this.listener.restarted();
        else if (isTemporary(response.status)) continue;
        else if (resumption.lastEventId) {
          // The server may no longer have that event.
          resumption.lastEventId = undefined;
          continue;
        }
        break;
      } catch {
        // A broken stream is opened again, like one that ended.
      }
    }
    this.#isListening = false;
    for (const { request, isDeferred } of this.#pending.values())
      if (isDeferred) this.#fail(request.id, NO_REPLY);
  }

  /** Nobody waits for an answer to these. If the server is gone, the next request says so. */
  async #notify(method: "POST" | "DELETE", message?: JsonObject): Promise<void> {
    const signal = AbortSignal.timeout(NOTIFY_TIMEOUT_MS);
    const response = await this.#open(method, signal, {}, message).catch(() => {});
    response?.body.resume();
  }

  #openStream({ lastEventId }: Resumption, signal: AbortSignal): Promise<HttpResponse> {
    const headers = { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) };
    return this.#open("GET", signal, headers);
  }

  #open(
    method: HttpRequest["method"],
    signal: AbortSignal,
    more: Record<string, string>,
    message?: JsonObject,
  ) {
    const headers = {
      accept: "application/json, text/event-stream",
      ...(message && { "content-type": "application/json" }),
      ...this.#session,
      ...more,
    };
    return this.#http({ method, headers, signal, body: message && exactJson.stringify(message) });
  }

  async #read({ body }: HttpResponse, resumption: Resumption, id?: rpc.Id): Promise<void> {
    try {
      const cut = (chunks: AsyncIterable<Buffer>) => readEvents(chunks, resumption);
      await takeIn(body, cut, this.quota, (frame) => this.#deliver(frame, id));
    } catch (error) {
      if (!(error instanceof EventTooLarge)) throw error;
      // Resuming would only bring the same event again.
      resumption.lastEventId = undefined;
      if (id !== undefined) void this.#receive(withheldReply(id, TOO_LARGE));
    }
  }

  #deliver(frame: Frame, relatedId?: rpc.Id): Promise<unknown> {
    const { messages, refusal } = decode(frame);
    if (refusal && refusal.id !== null) this.send(refusal);
    return Promise.all(
      messages.map((each) => this.#receive(each, frame.text.length / messages.length, relatedId)),
    );
  }

  async #receive(message: unknown, bytes = 0, relatedId?: rpc.Id): Promise<void> {
    const reply = isObject(message) && !("method" in message) ? message : undefined;
    if (reply) this.#learn(this.#pending.get(reply.id)?.request.method, rpc.objectAt(reply, "result"));
    const passedOn = this.listener.message(message, bytes, relatedId);
    if (reply) this.#settle(reply.id);
    return passedOn;
  }

  #fail(id: rpc.Id, failure: Failure): void {
    if (!this.#pending.has(id)) return;
    if (failure.kind === "reply") void this.#receive({ jsonrpc: "2.0", id, error: failure.error });
    else if (failure.kind === "expired") this.listener.expired(id);
    else this.listener[failure.kind](failure.cause, id);
    this.#settle(id);
  }

  #settle(id: unknown): rpc.Request | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.done.abort();
    return pending?.request;
  }

  #learn(method: string | undefined, result: JsonObject): void {
    if (method === "initialize" && typeof result.protocolVersion === "string") {
      this.#session["mcp-protocol-version"] = result.protocolVersion;
    }
    for (const tool of method === "tools/list" ? rpc.objectsAt(result, "tools") : []) {
      // Only revision 2026-07-28 needs them, and it has no handshake.
      if (!this.#isInitialized) this.#inputSchemas.set(tool.name, rpc.objectAt(tool, "inputSchema"));
    }
  }
}

function failureOf(error: unknown): Failure {
  if (error instanceof NotSent) return { kind: "refused", cause: error.message };
  return { kind: "lost", cause: `The connection to the server failed (${codeOf(error)})` };
}
