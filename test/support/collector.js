// A receiver of OpenTelemetry's traces over HTTP.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** `env` points a process at it. Under the path `/stalled`, it never answers. */
export async function startCollector() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    requests.push({ path: request.url, headers: request.headers, body });
    if (!request.url.startsWith("/stalled")) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url },
    /** Those that came as JSON. */
    spans: () =>
      requests
        .filter(({ headers }) => headers["content-type"] === "application/json")
        .flatMap(({ body }) => JSON.parse(body).resourceSpans)
        .flatMap(({ resource, scopeSpans }) =>
          scopeSpans[0].spans.map((span) => ({
            ...span,
            service: attributesOf(resource)["service.name"],
            attributes: attributesOf(span),
          })),
        ),
    stop: () => server.close().closeAllConnections(),
  };
}
