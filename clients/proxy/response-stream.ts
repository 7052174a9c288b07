import type { ServerResponse } from "node:http";
import { type JsonObject, rpc } from "../typescript/src/guard/index.js";
import { exactJson } from "./exact-json.js";

const KEEP_ALIVE_MS = 15_000;
/** A client that has fallen this far behind is cut off. */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;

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
  constructor(private readonly response: ServerResponse) {
    if (!this.isOpen) return;
    const timer = setInterval(() => this.#write(": keep-alive\n\n"), KEEP_ALIVE_MS);
    response.on("close", () => clearInterval(timer));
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
    this.#write(`event: message\ndata: ${exactJson.stringify(message)}\n\n`);
  }

  end(last?: JsonObject): void {
    if (last && !this.response.headersSent) {
      return sendJson(this.response, ERROR_STATUS.get(rpc.objectAt(last, "error").code) ?? 200, last);
    }
    if (last) this.send(last);
    this.response.end();
  }

  #write(text: string): void {
    if (this.response.writableLength > MAX_UNSENT_BYTES) this.response.destroy();
    if (this.isOpen) this.startStream().response.write(text);
  }
}
