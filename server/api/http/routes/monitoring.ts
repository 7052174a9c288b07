import { OctroiError } from "../../../errors.js";
import { ANY_QUERY, route } from "../route.js";
import { send, sendProblem } from "../send.js";

export const monitoringRoutes = [
  route("get", "/healthz", {
    summary: "Whether the process answers.",
    rights: [],
    query: ANY_QUERY,
    handle: () => ({ status: "ok" as const }),
  }),
  route("get", "/readyz", {
    summary: "Whether the database answers and a bundle is active.",
    rights: [],
    query: ANY_QUERY,
    handle({ service, response }) {
      const why = service.notReady();
      // Not thrown, so that a probe doesn't count as a refused request.
      if (why) return sendProblem(response, new OctroiError("not_ready", why));
      return { status: "ready" as const, revision: service.revisions.active?.name };
    },
  }),
  route("get", "/metrics", {
    summary: "Metrics in Prometheus's text format.",
    rights: ["scrape"],
    writes: ["text/plain"],
    async handle({ service, response }) {
      const { registry } = service.metrics;
      send(response, 200, registry.contentType, await registry.metrics());
    },
  }),
];
