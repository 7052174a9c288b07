// What a status other than 2xx says about a request. It may be a gateway's, and not the server's.
import { isObject, type JsonObject, rpc } from "../../typescript/src/guard/index.js";
import { decode, readBody } from "../frames.js";
import type { HttpResponse } from "./client.js";

/** These are given before a request is acted on. A 503 is not: gateways also give it when a connection breaks midway. */
const NOT_RUN = [
  301, 307, 308, 400, 401, 402, 403, 404, 405, 406, 407, 408, 410, 411, 413, 414, 415, 421, 425, 426, 428,
  429, 431,
];
/** The protocol pairs some of a server's own errors with these. */
const WITH_REPLY = [400, 404];
const HANDSHAKES = ["initialize", "server/discover"];
/** The codes with which the official SDKs say that they don't know a session. */
const UNKNOWN_SESSION: unknown[] = [-32001, rpc.INVALID_REQUEST];
/** Many servers say it with a 400. */
const ABOUT_SESSION = /\bsession|not initialized/i;

export type Failure =
  | { kind: "reply"; error: JsonObject }
  | { kind: "expired" }
  | { kind: "refused" | "lost"; cause: string };

/** `request` is left out for a GET. */
export async function readFailure(
  response: HttpResponse,
  hasSession: boolean,
  request?: rpc.Request,
): Promise<Failure> {
  const { status } = response;
  if (!WITH_REPLY.includes(status)) {
    response.body.destroy();
    return { kind: NOT_RUN.includes(status) ? "refused" : "lost", cause: causeOf(response) };
  }
  const frame = await readBody(response.body);
  const [body] = decode(frame).messages;
  const { id, error } = isObject(body) ? body : ({} as JsonObject);
  const reply =
    isObject(error) && request && (id === request.id || HANDSHAKES.includes(request.method)) && error;
  const isExpired = reply
    ? status === 404 && UNKNOWN_SESSION.includes(reply.code)
    : status === 404 || ABOUT_SESSION.test(frame.text);
  if (hasSession && isExpired) return { kind: "expired" };
  return reply ? { kind: "reply", error: reply } : { kind: "refused", cause: causeOf(response) };
}

/** Whether the same request may succeed later. A 409 is for a stream whose end the server has yet to notice. */
export function isTemporary(status: number): boolean {
  return (status >= 500 && status !== 501) || [401, 408, 409, 425, 429].includes(status);
}

/** It quotes nothing of the response but numbers, since it reaches the model unscreened. */
function causeOf(response: HttpResponse): string {
  const cause = `The server answered with HTTP status ${response.status}`;
  if (response.status < 400) return `${cause}, a redirect that is not followed`;
  const wait = response.header("retry-after") ?? "";
  return /^\d{1,6}$/.test(wait) ? `${cause}, and asks for a wait of ${wait} s` : cause;
}
