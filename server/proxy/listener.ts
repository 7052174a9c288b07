import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type RequestContext, rpc } from "../../clients/typescript/src/guard/index.js";
import {
  authenticate,
  checkHostAndOrigin,
  METADATA_PATH,
  type OAuthSettings,
  resourceMetadata,
} from "./access.js";
import type { Route } from "./bridge.js";
import { serveEndpoint } from "./endpoint.js";
import { sendJson } from "./response-stream.js";
import { HttpError } from "./http-error.js";
import { Sessions } from "./sessions.js";

export interface ListenSettings {
  host: string;
  port: number;
  /** The URL that clients use, if it is not the one listened on. */
  resource?: URL;
  /** Without it, every request is the one subject's. */
  oauth?: OAuthSettings;
  maxSessions: number;
}

export interface Listener {
  url: URL;
  close(): Promise<void>;
}

export async function listen(route: Route, settings: ListenSettings): Promise<Listener> {
  const { host, port, oauth, maxSessions } = settings;
  const server = createServer().listen(port, host);
  await once(server, "listening");
  const url = new URL(
    `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`,
  );
  const resource = settings.resource ?? url;
  const guard = oauth
    ? { ...route.guard, subjectToken: ({ authInfo }: RequestContext) => authInfo?.token }
    : route.guard;
  const perUser = oauth ? Math.ceil(maxSessions / 4) : maxSessions;
  const sessions = new Sessions({ ...route, guard }, { total: maxSessions, perUser });

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkHostAndOrigin(request, [url, resource]);
    const path = request.url!.split("?")[0]!;
    if (oauth && path.startsWith(METADATA_PATH))
      return sendJson(response, 200, resourceMetadata(resource, oauth));
    if (!["/", url.pathname, resource.pathname].includes(path))
      throw new HttpError(404, "The MCP endpoint is /mcp");
    const user = oauth ? await authenticate(request, guard, resource, oauth) : { key: "" };
    await serveEndpoint({ request, response, user, sessions });
  }

  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    serve(request, response).catch((error) => {
      if (error instanceof HttpError) return refuse(response, error);
      guard.onError?.(error);
      refuse(response, new HttpError(500, "Internal error", { code: rpc.INTERNAL_ERROR }));
    });
  });

  return {
    url,
    async close() {
      server.close();
      await sessions.close();
      server.closeAllConnections();
    },
  };
}

function refuse(response: ServerResponse, { status, id, code, message, headers }: HttpError): void {
  if (response.headersSent) response.destroy();
  else sendJson(response, status, { jsonrpc: "2.0", id, error: { code, message } }, headers);
}
