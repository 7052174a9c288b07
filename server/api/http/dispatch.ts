// The steps of every HTTP request: find its route, authorize it, read its query and body, and answer.
import type { IncomingMessage, ServerResponse } from "node:http";
import { parse } from "node:querystring";
import { z } from "zod";
import type { Hold } from "../../access/capacity.js";
import { callerWithRight } from "../../access/rights.js";
import { OctroiError } from "../../errors.js";
import { checked } from "../../json/check.js";
import { stringify } from "../../json/raw.js";
import type { Service } from "../service.js";
import { withBody } from "./body.js";
import { callersOf } from "./cookies.js";
import { ANY_QUERY, ANYONE, type Route, searchOf } from "./route.js";
import { ROUTES } from "./routes/index.js";
import { giveBackOnceRead, PROBLEM, send, setCommonHeaders } from "./send.js";

const NO_QUERY = z.strictObject({});

const MATCHERS = ROUTES.map((route: Route) => {
  const source = route.path
    .replaceAll(".", "\\.")
    .replace("/{path}", "(?:/(?<path>.*))?")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return { route, method: route.method.toUpperCase(), pattern: new RegExp(`^${source}/?$`, "i") };
});

/** Writes the answer or the error, and never rejects. */
export async function dispatch(
  service: Service,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  let errors = PROBLEM;
  let unread: Hold | undefined;
  try {
    setCommonHeaders(request, response);
    const { route, segments } = findRoute(request);
    errors = route.errors ?? PROBLEM;
    const { rights, body: format } = route;
    const caller = rights.length > 0 ? callerWithRight(await callersOf(service, request), rights) : undefined;
    const params = segments ? decodeParams(segments) : {};
    const query = readQuery(route, request);
    const callerId = caller?.id ?? ANYONE;
    const held = (unread = service.capacity.bytes.hold(callerId));
    const handle = (body?: unknown): unknown =>
      route.handle({ service, caller, params, query, body, request, response, unread: held });
    const answer = await (format ? withBody(service, callerId, request, format, handle) : handle());
    if (answer !== undefined) {
      const json = stringify(answer);
      // Only a request that changed nothing can still be refused.
      if (route.method === "get") held.take(json.length);
      else held.set(json.length);
      send(response, 200, "application/json", json);
    } else if (!response.headersSent) response.writeHead(204).end();
  } catch (error) {
    errors.send(response, error, service.report);
  }
  if (unread) giveBackOnceRead(request, response, unread);
}

function findRoute(request: IncomingMessage) {
  // A forward proxy sends the whole URL.
  const path = /^(?:https?:\/\/[^/]*)?([^?]*)/.exec(request.url!)![1]!;
  const wanted = request.method === "HEAD" ? "GET" : request.method;
  for (const { route, method, pattern } of MATCHERS) {
    const match = method === wanted && pattern.exec(path);
    if (match) return { route, segments: match.groups };
  }
  const message = `there is no route ${request.method} ${path.slice(0, 200)}`;
  throw new OctroiError("unknown_route", message);
}

function decodeParams(segments: Record<string, string | undefined>): Record<string, string> {
  try {
    return Object.fromEntries(
      Object.entries(segments).map(([name, text = ""]) => [name, decodeURIComponent(text)]),
    );
  } catch {
    throw new OctroiError("invalid_request", "the path has a bad %-escape");
  }
}

function readQuery({ query = NO_QUERY }: Route, request: IncomingMessage): unknown {
  if (query === ANY_QUERY) return undefined;
  // HTML forms send blank fields, which mean "not set".
  const given = Object.entries(parse(searchOf(request).slice(1))).filter(([, value]) => value !== "");
  return checked(query, Object.fromEntries(given));
}
