// A listening proxy's probes and metrics. Every metric is described in docs/guides/gateway.md.
import type { IncomingMessage, ServerResponse } from "node:http";
import { collectDefaultMetrics, Counter, Gauge, register } from "prom-client";
import { isByAddress } from "./access.js";
import { HttpError } from "./http-error.js";
import { sendJson } from "./response-stream.js";
import type { Sessions } from "./sessions.js";

function metric(name: string, help: string, ...labels: string[]) {
  return { name: `octroi_proxy_${name}`, help, labelNames: ["server", ...labels] };
}

/** A process has one, because its metrics are in the library's own registry. */
export class Monitor {
  static readonly PATHS = ["/healthz", "/readyz", "/metrics"];
  /** It doesn't depend on any server, since one that is down must not take the others out of the balancer. */
  isReady = true;
  readonly sessions = new Map<string, Sessions>();
  readonly failures = new Counter(
    metric("upstream_failures_total", "Requests that a server refused or lost", "kind"),
  );
  readonly #open = new Gauge(metric("sessions", "Open sessions"));
  readonly #inFlight = new Gauge(metric("requests_in_flight", "MCP requests that have no reply yet"));
  readonly #responses = new Counter(metric("responses_total", "HTTP responses to clients", "status"));

  constructor() {
    collectDefaultMetrics();
  }

  async serve(path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (path === "/readyz" && !this.isReady) return sendJson(response, 503, { status: "draining" });
    if (path !== "/metrics") return sendJson(response, 200, { status: "ok" });
    if (!isByAddress(request)) throw new HttpError(403, "Ask for /metrics by the proxy's IP address");
    for (const [server, { size, inFlight }] of this.sessions) {
      this.#open.set({ server }, size);
      this.#inFlight.set({ server }, inFlight);
    }
    response.setHeader("content-type", register.contentType).end(await register.metrics());
  }

  countResponse(server: string, response: ServerResponse): void {
    response.on("close", () => {
      if (response.headersSent) this.#responses.inc({ server, status: response.statusCode });
    });
  }
}
