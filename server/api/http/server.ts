import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { NATIVE_CALLS, type NativeCall } from "../native.js";
import { type Address, hostAndPort, type Listener, type Service, type Tls } from "../service.js";
import { createApp } from "./app.js";
import { answerNative } from "./native.js";

const IDLE_MS = 65_000;
const CHECK_INTERVAL_MS = 250;
const BACKLOG = 4096;

export async function listenHttp(
  service: Service,
  address: Address,
  tls: Tls | undefined,
): Promise<Listener> {
  const app = createApp(service);
  // Express would cost more than the decision itself, so the native calls are answered ahead of it.
  const hot = new Map<string | undefined, NativeCall>(
    Object.values(NATIVE_CALLS).map((call) => [call.path, call]),
  );
  let draining = false;

  function handle(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (draining) response.setHeader("connection", "close");
    const call = request.method === "POST" ? hot.get(request.url) : undefined;
    void (call ? answerNative(service, call, request, response) : app(request, response));
  }

  const { receiveMs } = service.limits;
  const options = {
    headersTimeout: Math.min(receiveMs, 10_000),
    requestTimeout: receiveMs,
    // Longer than the usual load balancer's, so that it is never this side that closes a connection in use.
    keepAliveTimeout: IDLE_MS,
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
