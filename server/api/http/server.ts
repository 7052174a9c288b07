import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { type Address, hostAndPort, type Listener, type Service, type Tls } from "../service.js";
import { dispatch } from "./dispatch.js";

const CHECK_INTERVAL_MS = 250;
const BACKLOG = 4096;

export async function listenHttp(
  service: Service,
  address: Address,
  tls: Tls | undefined,
  idleMs: number,
): Promise<Listener> {
  let draining = false;

  function handle(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (draining) response.setHeader("connection", "close");
    void dispatch(service, request, response);
  }

  const { receiveMs } = service.limits;
  const options = {
    headersTimeout: Math.min(receiveMs, 10_000),
    requestTimeout: receiveMs,
    keepAliveTimeout: idleMs,
    connectionsCheckingInterval: CHECK_INTERVAL_MS,
  };
  const server = tls
    ? https.createServer({ ...options, ...tlsOptions(tls), handshakeTimeout: options.headersTimeout }, handle)
    : http.createServer(options, handle);
  await once(server.listen({ ...address, backlog: BACKLOG }), "listening");

  const { port } = server.address() as AddressInfo;
  return {
    url: `${tls ? "https" : "http"}://${hostAndPort({ ...address, port })}`,
    async drain() {
      draining = true;
      const closing = setInterval(() => server.closeIdleConnections(), CHECK_INTERVAL_MS);
      await once(server.close(), "close");
      clearInterval(closing);
    },
  };
}

function tlsOptions({ cert, key, clientCa }: Tls): https.ServerOptions {
  return { cert, key, ca: clientCa, requestCert: clientCa !== undefined };
}
