// Reading a request and writing its answer, on node:http alone.
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { type Caller, callerWithRight, type Right } from "../../access/rights.js";
import { createBatcher } from "../../concurrency/batcher.js";
import type { Origin } from "../../decision/pipeline.js";
import { tooLarge } from "../../decision/requests.js";
import { type ErrorKind, OctroiError } from "../../errors.js";
import { stringify } from "../../json/raw.js";
import { authenticate } from "../authenticate.js";
import type { Service } from "../service.js";
import { sessionInCookie } from "./cookies.js";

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
const SMALL_BODY = 2048;

/** Small requests that arrive together take each step together, which keeps its code in the processor's cache. */
const arrivals = createBatcher(() => Promise.resolve(), { items: 64, startAt: 16 });

export function callersOf(service: Service, request: IncomingMessage): Caller[] | Promise<Caller[]> {
  return authenticate(service, request.headers.authorization, sessionInCookie(service.signIn, request));
}

export async function authorize(
  service: Service,
  request: IncomingMessage,
  rights: readonly Right[],
): Promise<Caller> {
  return callerWithRight(await callersOf(service, request), rights);
}

export function originOf(request: IncomingMessage, caller: Caller, api: Origin["api"]): Origin {
  return { caller, api, traceparent: request.headers.traceparent as string | undefined };
}

/** Runs `work` on the whole body, whose bytes count against the caller's share until `work` is done. */
export async function withBody<T>(
  { capacity }: Service,
  caller: Pick<Caller, "id">,
  request: IncomingMessage,
  maxBytes: number,
  work: (body: Buffer) => Promise<T> | T,
): Promise<T> {
  let held = 0;
  try {
    const body = await readBody(request, maxBytes, (bytes) => {
      capacity.bytes.take(caller.id, bytes);
      held += bytes;
    });
    if (body.length <= SMALL_BODY) await arrivals.add(undefined);
    return await work(body);
  } finally {
    capacity.bytes.give(caller.id, held);
  }
}

/** After an error the rest of the body is discarded, so that a client still sending can read the error. */
function readBody(
  request: IncomingMessage,
  maxBytes: number,
  admit: (bytes: number) => void,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge("the request", maxBytes);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", function collect(chunk: Buffer) {
      try {
        if ((size += chunk.length) > maxBytes) throw tooLarge("the request", maxBytes);
        admit(chunk.length);
        chunks.push(chunk);
      } catch (error) {
        request.off("data", collect);
        chunks.length = 0;
        if (error instanceof OctroiError) reject(error);
        else throw error;
      }
    });
    request.on("end", () => resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)));
    request.on("error", () => reject(new OctroiError("invalid", "aborted", "the request was cut off")));
  });
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: unknown,
  type = "application/json",
): void {
  const json = stringify(value);
  // A large answer stays in memory until its caller reads it.
  if (json.length > LARGE_ANSWER) response.setTimeout(UNREAD_MS);
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(json) }).end(json);
}

/** An RFC 9457 problem document. */
export function sendProblem(response: ServerResponse, { kind, code, message }: OctroiError): void {
  // Once the headers are sent, close the connection so that a partial answer doesn't look complete.
  if (response.headersSent) return void response.destroy();
  const status = HTTP_STATUS[kind];
  if (kind === "unauthenticated") response.setHeader("www-authenticate", "Bearer");
  if (kind === "overloaded" || kind === "unavailable") response.setHeader("retry-after", "1");
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, code, detail: message };
  sendJson(response, status, problem, "application/problem+json");
}
