// A listening proxy's probes and metrics. Every metric is described in docs/guides/gateway.md.
import type { IncomingMessage, ServerResponse } from "node:http";
import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import { isByAddress } from "./access.js";
import { HttpError } from "./http-error.js";
import { sendJson } from "./response-stream.js";
import type { Sessions } from "./sessions.js";

export interface Monitor {
  /** It doesn't depend on any server, since one that is down must not take the others out of the balancer. */
  isReady: boolean;
  serves(path: string): boolean;
  serve(path: string, request: IncomingMessage, response: ServerResponse): Promise<void>;
  watch(server: string, sessions: Sessions): void;
  countResponse(server: string, response: ServerResponse): void;
  countFailure(server: string, kind: string): void;
}

export function createMonitor(): Monitor {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const watched = new Map<string, Sessions>();
  const metric = (name: string, help: string, ...labels: string[]) => ({
    name: `octroi_proxy_${name}`,
    help,
    labelNames: ["server", ...labels],
    registers: [register],
  });
  const open = new Gauge(metric("sessions", "Open sessions"));
  const inFlight = new Gauge(metric("requests_in_flight", "MCP requests that have no reply yet"));
  const responses = new Counter(metric("responses_total", "HTTP responses to clients", "status"));
  const failures = new Counter(
    metric("upstream_failures_total", "Requests that a server refused or lost", "kind"),
  );

  async function scrape(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isByAddress(request)) throw new HttpError(403, "Ask for /metrics by the proxy's IP address");
    for (const [server, sessions] of watched) {
      open.set({ server }, sessions.size);
      inFlight.set({ server }, sessions.inFlight);
    }
    response.setHeader("content-type", register.contentType).end(await register.metrics());
  }

  return {
    isReady: true,
    serves: (path) => ["/healthz", "/readyz", "/metrics"].includes(path),
    async serve(path, request, response) {
      if (path === "/metrics") return scrape(request, response);
      if (path === "/healthz" || this.isReady) sendJson(response, 200, { status: "ok" });
      else sendJson(response, 503, { status: "draining" });
    },
    watch: (server, sessions) => void watched.set(server, sessions),
    countResponse(server, response) {
      response.on(
        "close",
        () => response.headersSent && responses.inc({ server, status: response.statusCode }),
      );
    },
    countFailure: (server, kind) => failures.inc({ server, kind }),
  };
}
