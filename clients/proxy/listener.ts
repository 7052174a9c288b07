import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { type RequestContext, rpc } from "../typescript/src/guard/index.js";
import {
  authenticate,
  checkHostAndOrigin,
  METADATA_PATH,
  type OAuthSettings,
  resourceMetadata,
} from "./access.js";
import type { Route } from "./bridge.js";
import { serveEndpoint } from "./endpoint.js";
import { HttpError } from "./http-error.js";
import { Monitor } from "./monitor.js";
import { sendJson } from "./response-stream.js";
import { Sessions } from "./sessions.js";

/** Longer than balancers keep an idle connection, or they would send a request on one that is being closed. */
const IDLE_MS = 620_000;
const DRAIN_MS = 10_000;

export interface EndpointSettings {
  route: Route;
  path: string;
  /** The URL that clients use, if it is not the one listened on. */
  resource?: URL;
  /** Without it, every request is the one subject's. */
  oauth?: OAuthSettings;
  maxSessions: number;
}

export interface ListenSettings {
  host: string;
  port: number;
  endpoints: EndpointSettings[];
  /** How long the requests in flight may take once the proxy is told to stop. */
  drainMs?: number;
}

export interface Listener {
  origin: string;
  close(): Promise<void>;
}

/** One guarded server. It shares no session, process or limit with another. */
interface Endpoint extends EndpointSettings {
  url: URL;
  resource: URL;
  sessions: Sessions;
}

export async function listen(settings: ListenSettings): Promise<Listener> {
  // Large messages leave much garbage, which V8 would let grow to three times the live heap.
  setFlagsFromString("--heap-growing-percent=30");
  const { host, port, drainMs = DRAIN_MS } = settings;
  const server = createServer({ keepAliveTimeout: IDLE_MS, keepAlive: true, keepAliveInitialDelay: 60_000 });
  await once(server.listen(port, host), "listening");
  const origin = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  const monitor = new Monitor();
  const endpoints = settings.endpoints.map((each) => openEndpoint(each, origin, monitor));

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url!.split("?")[0]!;
    if (Monitor.PATHS.includes(path)) return monitor.serve(path, request, response);
    const endpoint = endpointAt(path, endpoints);
    const { route, url, resource, oauth, sessions } = endpoint;
    monitor.countResponse(route.guard.server, response);
    checkHostAndOrigin(request, [url, resource]);
    if (oauth && path.startsWith(METADATA_PATH))
      return sendJson(response, 200, resourceMetadata(resource, oauth));
    if (path.startsWith(METADATA_PATH)) throw new HttpError(404, "This proxy asks for no token");
    try {
      const others = endpoints.filter((each) => each !== endpoint).map((each) => each.resource);
      const user = oauth ? await authenticate(request, route.guard, resource, oauth, others) : { key: "" };
      await serveEndpoint({ request, response, user, sessions });
    } catch (error) {
      if (!(error instanceof HttpError)) route.guard.onError?.(error);
      throw error;
    }
  }

  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    serve(request, response).catch((error) => refuse(response, error));
  });

  return {
    origin,
    async close() {
      monitor.isReady = false;
      await Promise.all(endpoints.map(({ sessions }) => sessions.close(drainMs)));
      server.close().closeAllConnections();
    },
  };
}

function openEndpoint(settings: EndpointSettings, origin: string, monitor: Monitor): Endpoint {
  const { route, path, oauth, maxSessions: total } = settings;
  const url = new URL(origin + path);
  const subjectToken = ({ authInfo }: RequestContext) => authInfo?.token;
  const guard = oauth ? { ...route.guard, subjectToken } : route.guard;
  const onFailure = (kind: string) => monitor.failures.inc({ server: guard.server, kind });
  const sessions = new Sessions(
    { ...route, guard, onFailure },
    { total, perUser: oauth ? Math.ceil(total / 4) : total },
  );
  monitor.sessions.set(guard.server, sessions);
  return { ...settings, url, resource: settings.resource ?? url, sessions };
}

/** The endpoint that a path, or the metadata at that path, belongs to. A lone one at /mcp also takes the root. */
function endpointAt(fullPath: string, endpoints: Endpoint[]): Endpoint {
  const trimmed = (path: string) => path.replace(/\/$/, "");
  const path = trimmed(fullPath.startsWith(METADATA_PATH) ? fullPath.slice(METADATA_PATH.length) : fullPath);
  const lone = endpoints.find((each) => each.path === "/mcp");
  if (lone && (path === "" || fullPath.startsWith(METADATA_PATH))) return lone;
  const found = endpoints.find((each) => [each.path, trimmed(each.resource.pathname)].includes(path));
  if (found) return found;
  throw new HttpError(404, lone ? "The MCP endpoint is /mcp" : "No server is here: each is at /NAME/mcp");
}

function refuse(response: ServerResponse, error: unknown): void {
  const { status, message, details } =
    error instanceof HttpError ? error : new HttpError(500, "Internal error", { code: rpc.INTERNAL_ERROR });
  const { id = null, code = rpc.INVALID_REQUEST, data, headers } = details;
  if (response.headersSent) response.destroy();
  else sendJson(response, status, { jsonrpc: "2.0", id, error: { code, message, data } }, headers);
}
