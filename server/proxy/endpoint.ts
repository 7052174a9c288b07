// The server's side of Streamable HTTP, for a user who is already known.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import * as rpc from "../../clients/typescript/src/guard/jsonrpc.js";
import type { RequestContext } from "../../clients/typescript/src/guard/options.js";
import type { User } from "./access.js";
import { decode, MAX_MESSAGE_BYTES, readBody, TOO_LARGE } from "./frames.js";
import { mismatchedHeader } from "./mirrored-headers.js";
import { Refusal } from "./refusal.js";
import type { Session } from "./session.js";
import type { Sessions } from "./sessions.js";

const HEADER_MISMATCH = -32020;
const MAX_BATCH = 100;
const FIRST_WITHOUT_SESSIONS = "2026-07-28";

interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  user: User;
  sessions: Sessions;
}

export async function serveEndpoint(visit: Visit): Promise<void> {
  const { request, response, sessions } = visit;
  if (request.method === "POST") return post(visit, await readMessages(request));
  if (!request.headers["mcp-session-id"] || !["GET", "DELETE"].includes(request.method!)) {
    throw new Refusal(405, "Method not allowed", { headers: { allow: "POST" } });
  }
  const [id, session] = sessionOf(visit);
  if (request.method === "GET") return session.listen(response);
  sessions.end(id);
  response.end();
}

async function readMessages(request: IncomingMessage): Promise<rpc.Message[]> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw new Refusal(415, "Content-Type must be application/json");
  }
  if (Number(request.headers["content-length"]) > MAX_MESSAGE_BYTES) throw new Refusal(413, TOO_LARGE);
  const body = await readBody(request);
  if (body.isTooLarge) throw new Refusal(413, TOO_LARGE);
  const { messages: decoded, refusal } = decode(body);
  if (refusal) throw new Refusal(400, refusal.error.message, { code: refusal.error.code });
  if (decoded.length > MAX_BATCH) throw new Refusal(413, `A batch holds at most ${MAX_BATCH} messages`);
  const messages = decoded.map(rpc.readMessage);
  if (messages.length > 0 && messages.every((message) => message !== undefined)) return messages;
  throw new Refusal(400, "The body is not a JSON-RPC message");
}

function post(visit: Visit, messages: rpc.Message[]): void {
  const { request, response, user, sessions } = visit;
  const isModern =
    String(request.headers["mcp-protocol-version"] ?? "") >= FIRST_WITHOUT_SESSIONS ||
    messages.some((message) => "method" in message && rpc.isModern(message.params));
  const opens = messages.some((message) => rpc.isRequest(message) && message.method === "initialize");
  if ((isModern || opens) && messages.length > 1)
    throw new Refusal(400, "This request cannot be part of a batch");
  if (isModern) return postWithoutSession(visit, messages[0]!);
  if (!opens) {
    const [id, session] = sessionOf(visit);
    return session.post(messages, contextOf(user, id), response);
  }
  const id = randomUUID();
  const session = sessions.start(id, user.key);
  session.post(messages, contextOf(user, id), response.setHeader("mcp-session-id", id));
}

function postWithoutSession({ request, response, user, sessions }: Visit, message: rpc.Message): void {
  if (!rpc.isRequest(message)) return void response.writeHead(202).end();
  const header = rpc.isModern(message.params)
    ? mismatchedHeader(message, request.headers)
    : "mcp-protocol-version";
  if (header) {
    throw new Refusal(400, `The ${header} header must agree with the body`, {
      code: HEADER_MISMATCH,
      id: message.id,
    });
  }
  // No header can hold a line break, so no client can name this session.
  const id = `\n${user.key}`;
  const session = sessions.find(id, user.key) ?? sessions.start(id, user.key);
  session.postAlone(message, contextOf(user), response);
}

function sessionOf({ request, user, sessions }: Visit): [string, Session] {
  const id = request.headers["mcp-session-id"]?.toString();
  if (!id) throw new Refusal(400, "Mcp-Session-Id is required after initialize");
  const session = sessions.find(id, user.key);
  if (!session) throw new Refusal(404, "Session not found");
  return [id, session];
}

function contextOf({ token }: User, sessionId?: string): RequestContext {
  return { sessionId, authInfo: token === undefined ? undefined : { token, clientId: "", scopes: [] } };
}
