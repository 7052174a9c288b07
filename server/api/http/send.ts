// Writing an answer or an error.
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { z } from "zod";
import type { Hold } from "../../access/capacity.js";
import type { ErrorKind, OctroiError } from "../../errors.js";
import { stringify } from "../../json/raw.js";
import type { Service } from "../service.js";

export const HTTP_STATUS: Record<ErrorKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  overloaded: 429,
  unavailable: 503,
};

const LARGE_ANSWER = 64 * 1024;
const UNREAD_MS = 15_000;

export function setCommonHeaders({ headers }: IncomingMessage, response: ServerResponse): void {
  response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
  // AuthZEN requires this echo, also on an error.
  if (headers["x-request-id"] !== undefined) response.setHeader("x-request-id", headers["x-request-id"]);
}

export function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  // A large answer stays in memory until its caller reads it.
  if (body.length > LARGE_ANSWER) response.setTimeout(UNREAD_MS);
  if (!response.headersSent)
    response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) });
  response.end(body);
}

/** A large answer counts against its caller's share until it has left. Node bounds a connection's small ones. */
export function giveBackOnceRead({ socket }: IncomingMessage, response: ServerResponse, unread: Hold): void {
  if (unread.amount <= LARGE_ANSWER || response.writableFinished || socket.destroyed) return unread.set(0);
  function giveBack(): void {
    socket.off("close", giveBack);
    unread.set(0);
  }
  // A response that waits behind another on its connection is not told when that closes.
  socket.setMaxListeners(0).on("close", giveBack);
  response.on("finish", giveBack);
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  send(response, status, "application/json", stringify(value));
}

export function redirect(response: ServerResponse, location: string): void {
  response.writeHead(302, { location }).end();
}

/** How a route's errors look. */
export interface ErrorFormat {
  type: string;
  schema: z.ZodType;
  /** `report` counts and logs what was thrown, and returns what the caller may see of it. */
  send(response: ServerResponse, thrown: unknown, report: Service["report"]): void;
}

/** Once the headers are sent, it closes the connection, so that a partial answer doesn't look complete. */
export function sendProblem(response: ServerResponse, { kind, code, message }: OctroiError): void {
  if (response.headersSent) return void response.destroy();
  const status = HTTP_STATUS[kind];
  if (kind === "unauthenticated") response.setHeader("www-authenticate", "Bearer");
  if (kind === "overloaded" || kind === "unavailable") response.setHeader("retry-after", "1");
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message };
  send(response, status, PROBLEM.type, JSON.stringify(problem));
}

/** An RFC 9457 problem document. */
export const PROBLEM: ErrorFormat = {
  type: "application/problem+json",
  schema: z
    .object({
      type: z.string(),
      title: z.string(),
      status: z.int(),
      code: z.string().describe("Stable: a client may branch on it."),
      detail: z.string(),
    })
    .meta({ id: "Problem" }),
  send: (response, thrown, report) => sendProblem(response, report(thrown)),
};

/** Sends each event as a line of JSON, and stops asking for more once the client has left. */
export async function sendLines(response: ServerResponse, events: AsyncIterable<unknown>): Promise<void> {
  for await (const event of events) {
    if (response.destroyed) break;
    if (!response.headersSent) response.setHeader("content-type", "application/x-ndjson");
    response.write(`${JSON.stringify(event)}\n`);
  }
  response.end();
}
