// The server's side of Streamable HTTP, for a user who is already known.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { type RequestContext, rpc } from "../typescript/src/guard/index.js";
import type { User } from "./access.js";
import { decode, MAX_MESSAGE_BYTES, readBody, TOO_LARGE } from "./frames.js";
import { mismatchedHeader } from "./mirrored-headers.js";
import { HttpError } from "./http-error.js";
import { LARGE_BYTES, REQUEST_BYTES } from "./quota.js";
import type { Session } from "./session.js";
import type { Sessions } from "./sessions.js";

const HEADER_MISMATCH = -32020;
const UNSUPPORTED_REVISION = -32022;
const MAX_BATCH = 100;
/** Time to decide a large request. Its tool may then take hours, so the next one waits no longer. */
const LONGEST_TURN_MS = 1000;
const FIRST_WITHOUT_SESSIONS = "2026-07-28";
/** The guard knows what each message of these means. The first SDKs called 2024-11-05 by the earliest date. */
const REVISIONS = [
  FIRST_WITHOUT_SESSIONS,
  "2025-11-25",
  "2025-06-18",
  "2025-03-26",
  "2024-11-05",
  "2024-10-07",
];

interface HttpExchange {
  request: IncomingMessage;
  response: ServerResponse;
  user: User;
  sessions: Sessions;
}

export async function serveEndpoint(exchange: HttpExchange): Promise<void> {
  const { request, response, sessions } = exchange;
  if (request.method === "POST") return takePost(exchange);
  if (!request.headers["mcp-session-id"] || !["GET", "DELETE"].includes(request.method!)) {
    throw new HttpError(405, "Method not allowed", { headers: { allow: "POST" } });
  }
  checkRevision(request);
  const [id, session] = sessionOf(exchange);
  if (request.method === "GET") return session.listen(response);
  sessions.end(id);
  response.end();
}

/** A POST counts against its user's quota from its first byte until its requests are over. */
async function takePost(exchange: HttpExchange): Promise<void> {
  const { request, user, sessions } = exchange;
  const quota = sessions.quotaOf(user);
  const holds: (() => void)[] = [];
  let endTurn: (() => void) | undefined;

  async function* body(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if (holds.length > 0) refuseFor(quota.excess("begun"));
      holds.push(quota.hold(chunk.length));
      if ((size += chunk.length) > LARGE_BYTES && !endTurn) {
        endTurn = await quota.takeTurn("client");
        setTimeout(endTurn, LONGEST_TURN_MS).unref();
      }
      yield chunk;
    }
  }

  try {
    const messages = await readMessages(request, body());
    // Answers and cancellations still pass, since the calls in flight may wait for them.
    if (messages.some(rpc.isRequest)) {
      sessions.assertOpen();
      refuseFor(quota.excess());
    }
    holds.push(quota.hold(messages.length * REQUEST_BYTES));
    await post(exchange, messages);
  } finally {
    request.resume();
    endTurn?.();
    for (const release of holds) release();
  }
}

function refuseFor(excess: string | undefined): void {
  if (excess) throw new HttpError(429, `${excess}. Nothing was run.`, { headers: { "retry-after": "1" } });
}

async function readMessages(request: IncomingMessage, chunks: AsyncIterable<Buffer>): Promise<rpc.Message[]> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw new HttpError(415, "Content-Type must be application/json");
  }
  if (Number(request.headers["content-length"]) > MAX_MESSAGE_BYTES) throw new HttpError(413, TOO_LARGE);
  const body = await readBody(chunks);
  if (body.isTooLarge) throw new HttpError(413, TOO_LARGE);
  const { messages: decoded, refusal } = decode(body);
  if (refusal) throw new HttpError(400, refusal.error.message, { code: refusal.error.code });
  if (decoded.length > MAX_BATCH) throw new HttpError(413, `A batch holds at most ${MAX_BATCH} messages`);
  const messages = decoded.map(rpc.readMessage);
  if (messages.length > 0 && messages.every((message) => message !== undefined)) return messages;
  throw new HttpError(400, "The body is not a JSON-RPC message");
}

function post(exchange: HttpExchange, messages: rpc.Message[]): Promise<void> {
  const { request, response, user, sessions } = exchange;
  const isModern =
    request.headers["mcp-protocol-version"] === FIRST_WITHOUT_SESSIONS ||
    messages.some((message) => "method" in message && rpc.isModern(message.params));
  const opens = messages.some((message) => rpc.isRequest(message) && message.method === "initialize");
  if ((isModern || opens) && messages.length > 1)
    throw new HttpError(400, "This request cannot be part of a batch");
  if (isModern) return postWithoutSession(exchange, messages[0]!);
  if (!opens) {
    checkRevision(request);
    const [id, session] = sessionOf(exchange);
    return session.post(messages, contextOf(request, user, id), response);
  }
  const id = randomUUID();
  const session = sessions.start(id, user);
  return session.post(messages, contextOf(request, user, id), response.setHeader("mcp-session-id", id));
}

async function postWithoutSession(
  { request, response, user, sessions }: HttpExchange,
  message: rpc.Message,
): Promise<void> {
  if (!rpc.isRequest(message)) return void response.writeHead(202).end();
  const header = rpc.isModern(message.params)
    ? mismatchedHeader(message, request.headers)
    : "mcp-protocol-version";
  if (header) {
    throw new HttpError(400, `The ${header} header must agree with the body`, {
      code: HEADER_MISMATCH,
      id: message.id,
    });
  }
  checkRevision(request, message.id);
  await sessions.implicit(user).postStateless(message, contextOf(request, user), response);
}

function checkRevision({ headers }: IncomingMessage, id?: rpc.Id): void {
  const requested = headers["mcp-protocol-version"]?.toString();
  if (requested === undefined || REVISIONS.includes(requested)) return;
  const details = { code: UNSUPPORTED_REVISION, id, data: { supported: REVISIONS, requested } };
  throw new HttpError(400, `MCP-Protocol-Version must be one of ${REVISIONS.join(", ")}`, details);
}

function sessionOf({ request, user, sessions }: HttpExchange): [string, Session] {
  const id = request.headers["mcp-session-id"]?.toString();
  if (!id) throw new HttpError(400, "Mcp-Session-Id is required after initialize");
  const session = sessions.find(id, user);
  if (!session) throw new HttpError(404, "Session not found");
  return [id, session];
}

function contextOf({ headers }: IncomingMessage, { token }: User, sessionId?: string): RequestContext {
  const authInfo = token === undefined ? undefined : { token, clientId: "", scopes: [] };
  return { sessionId, authInfo, requestInfo: { headers } };
}
