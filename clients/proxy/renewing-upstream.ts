// One session of a client's, kept across the server's restarts. It never sends a request twice.
import { randomUUID } from "node:crypto";
import { type JsonObject, messageOf, rpc } from "../typescript/src/guard/index.js";
import type { Credential } from "./credentials/credential.js";
import { Handshake } from "./handshake.js";
import type { Quota } from "./quota.js";
import type { Upstream, UpstreamListener } from "./upstream.js";

const HANDSHAKE_TIMEOUT_MS = 20_000;

/** One session of the server's, or one process. */
interface Connection {
  upstream: Upstream;
  /** The credential that it was started with. */
  secret?: string;
  /** Resolves when it has been through the client's handshake. */
  ready: Promise<void>;
  /** The client's requests that were sent on it and have no reply yet. */
  pending: Map<unknown, rpc.Request>;
  /** The handshake's requests, whose replies the client never sees. */
  own: Map<unknown, { resolve: (reply: rpc.Reply) => void; reject: (error: Error) => void }>;
}

export class RenewingUpstream implements Upstream {
  readonly #handshake: Handshake;
  /** The current connection, and earlier ones that still owe a reply. */
  readonly #connections = new Set<Connection>();
  readonly #closing = new Set<Promise<void>>();
  /** The requests that have not been sent yet. */
  readonly #waiting = new Set<unknown>();
  #current?: Connection;
  #restarts = 0;

  /** `credential` is for a server that reads it once, as it starts. A new one then takes a new connection. */
  constructor(
    private readonly connect: (events: UpstreamListener, secret?: string) => Upstream,
    private readonly listener: UpstreamListener,
    quota: Quota,
    private readonly credential?: Credential,
  ) {
    this.#handshake = new Handshake(quota);
  }

  send(raw: JsonObject): void {
    const message = rpc.readMessage(raw)!;
    if (rpc.isRequest(message)) return void this.#request(message, raw);
    if (raw.method === "notifications/cancelled") return this.#cancel(raw);
    const connection = this.#current;
    // The server's questions during the handshake must get their answers at once.
    if (!("method" in message)) return connection?.upstream.send(raw);
    connection?.ready.then(() => connection.upstream.send(raw)).catch(() => {});
  }

  async close(): Promise<void> {
    this.#waiting.clear();
    this.#current = undefined;
    for (const connection of this.#connections) this.#end(connection);
    await Promise.all(this.#closing);
    this.#handshake.forget();
  }

  async #request(request: rpc.Request, raw: JsonObject): Promise<void> {
    const { id } = request;
    const restarts = this.#restarts;
    this.#waiting.add(id);
    try {
      const secret = this.credential && (await this.credential.get());
      if (this.#current && this.#current.secret !== secret) this.#retire(this.#current);
      // A process that is slow to end must not get a successor for each request.
      if (!this.#current && this.#closing.size > 0) await Promise.all(this.#closing);
      if (!this.#waiting.has(id)) return;
      const connection = (this.#current ??= this.#open(secret));
      await connection.ready;
      if (!this.#waiting.delete(id)) return;
      if (restarts !== this.#restarts) return this.listener.expired(id);
      connection.pending.set(id, request);
      connection.upstream.send(raw);
    } catch (error) {
      if (this.#waiting.delete(id)) this.listener.refused(messageOf(error), id);
    }
  }

  #cancel(raw: JsonObject): void {
    const id = rpc.objectAt(raw, "params").requestId;
    this.#waiting.delete(id);
    const connection = [...this.#connections].find(({ pending }) => pending.has(id));
    connection?.upstream.send(raw);
    if (connection) this.#finish(connection, id);
  }

  #open(secret?: string): Connection {
    const connection = { secret, pending: new Map(), own: new Map() } as Connection;
    connection.upstream = this.connect(this.#eventsOf(connection), secret);
    this.#connections.add(connection);
    connection.ready = this.#repeatHandshake(connection);
    connection.ready.catch(() => this.#retire(connection));
    return connection;
  }

  async #repeatHandshake(connection: Connection): Promise<void> {
    const { upstream, own } = connection;
    const ask = (method: string, params?: JsonObject) =>
      new Promise<rpc.Reply>((resolve, reject) => {
        const id = randomUUID();
        own.set(id, { resolve, reject });
        upstream.send({ jsonrpc: "2.0", id, method, params });
      });
    const timer = setTimeout(
      failHandshake,
      HANDSHAKE_TIMEOUT_MS,
      connection,
      "The server did not start a new session in time",
    );
    const isAgreed = await this.#handshake
      .repeat(ask, (method) => upstream.send({ jsonrpc: "2.0", method }))
      .finally(() => clearTimeout(timer));
    if (!isAgreed) return this.listener.lost("The server came back with another revision of the protocol");
    for (const method of this.#handshake.listChanges())
      void this.listener.message({ jsonrpc: "2.0", method }, 0);
  }

  #eventsOf(connection: Connection): UpstreamListener {
    const fail = (id: rpc.Id, cause: string, report: () => void) => {
      if (connection.own.has(id)) return failHandshake(connection, cause);
      report();
      this.#finish(connection, id);
    };
    return {
      message: (...received) => this.#receive(connection, ...received),
      lost: (cause, id) => {
        if (id !== undefined) return fail(id, cause, () => this.listener.lost(cause, id));
        failHandshake(connection, cause);
        this.#retire(connection);
        for (const { id } of connection.pending.values())
          fail(id, cause, () => this.listener.lost(cause, id));
      },
      refused: (cause, id) => {
        this.#finish(connection, id);
        fail(id, cause, () => this.listener.refused(cause, id));
      },
      expired: (id) => {
        this.#retire(connection);
        fail(id, "The server ended the session", () => this.listener.expired(id));
      },
      // No request waits for the new session, but the client's notifications do.
      restarted: () => {
        if (connection !== this.#current) return;
        this.#retire(connection);
        this.#current = this.#open(connection.secret);
      },
    };
  }

  #receive(connection: Connection, raw: unknown, bytes: number, relatedId?: rpc.Id): Promise<void> | void {
    const message = rpc.readMessage(raw);
    if (!message || "method" in message) return this.listener.message(raw, bytes, relatedId);
    const own = connection.own.get(message.id);
    if (own) return own.resolve(message);
    const request = connection.pending.get(message.id);
    if (request && "result" in message) this.#handshake.note(request, message.result);
    const passedOn = this.listener.message(raw, bytes, relatedId);
    this.#finish(connection, message.id);
    return passedOn;
  }

  /** The connection gets no more requests, and ends once it has answered those that it has. */
  #retire(connection: Connection): void {
    if (connection !== this.#current) return;
    this.#current = undefined;
    this.#restarts++;
    this.listener.restarted();
    this.#finish(connection);
  }

  #finish(connection: Connection, id?: unknown): void {
    connection.pending.delete(id);
    if (connection !== this.#current && connection.pending.size === 0) this.#end(connection);
  }

  #end(connection: Connection): void {
    if (!this.#connections.delete(connection)) return;
    failHandshake(connection, "The server ended the session");
    const closing = connection.upstream.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}

function failHandshake({ own }: Connection, cause: string): void {
  for (const { reject } of own.values()) reject(new Error(cause));
}
