import { route } from "../route.js";

export const metricsRoutes = [
  route({
    method: "get",
    path: "/metrics",
    summary: "Metrics in Prometheus's text format.",
    rights: ["scrape"],
    async handle({ service, response }) {
      const { registry } = service.metrics;
      const text = await registry.metrics();
      response.writeHead(200, { "content-type": registry.contentType }).end(text);
    },
  }),
];
