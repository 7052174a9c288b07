import type { ServerResponse } from "node:http";
import { type JsonObject, rpc } from "../typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";
import { withheldReply } from "./frames.js";
import { type Quota, REQUEST_BYTES } from "./quota.js";

const KEEP_ALIVE_MS = 15_000;
/** A client that has taken in nothing for this long is cut off. */
const STALLED_MS = 60_000;

/** The errors that revision 2026-07-28 pairs with an HTTP status. */
const ERROR_STATUS = new Map<unknown, number>([
  [-32600, 400],
  [-32601, 404],
  [-32020, 400],
  [-32021, 400],
  [-32022, 400],
]);

export function sendJson(response: ServerResponse, status: number, body: object, headers?: object): void {
  response
    .writeHead(status, { ...headers, "content-type": "application/json" })
    .end(exactJson.stringify(body));
}

/** One HTTP response that carries messages: a lone reply as JSON, anything more as an event stream. */
export class ResponseStream {
  /** Each function gives one write's bytes back to the quota. */
  readonly #unsent = new Set<() => void>();

  constructor(
    private readonly response: ServerResponse,
    private readonly quota: Quota,
  ) {
    if (!this.isOpen) return;
    const timer = setInterval(() => {
      // A response that waits behind another on its connection is not told when that closes.
      if (response.req.socket.destroyed) response.destroy().emit("close");
      else if (this.isOpen) this.startStream().#write(": keep-alive\n\n");
    }, KEEP_ALIVE_MS);
    response.setTimeout(STALLED_MS).once("close", () => {
      clearInterval(timer);
      for (const release of this.#unsent) release();
    });
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  startStream(): this {
    if (this.response.headersSent) return this;
    const headers = {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    };
    // Some balancers hold the headers back until the body begins.
    this.response.writeHead(200, headers).write(": open\n\n");
    return this;
  }

  send(message: JsonObject): void {
    if (this.isOpen) this.startStream().#write(`event: message\ndata: ${this.#textOf(message)}\n\n`);
  }

  end(last?: JsonObject): void {
    if (last && !this.response.headersSent && this.isOpen) {
      const status = ERROR_STATUS.get(rpc.objectAt(last, "error").code) ?? 200;
      this.response.writeHead(status, { "content-type": "application/json" });
      this.#write(this.#textOf(last));
    } else if (last) this.send(last);
    this.response.end();
  }

  #textOf(message: JsonObject): string {
    const text = exactJson.stringify(message);
    const excess = !("method" in message) && text.length > REQUEST_BYTES && this.quota.excess("begun");
    return excess ? exactJson.stringify(withheldReply(message.id as rpc.Id, excess)) : text;
  }

  #write(text: string): void {
    const bytes = Buffer.from(text);
    const release = this.quota.hold(bytes.length);
    this.#unsent.add(release);
    this.response.write(bytes, () => {
      this.#unsent.delete(release);
      release();
    });
  }
}
