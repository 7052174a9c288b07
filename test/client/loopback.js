import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** An HTTP server whose `handle(request, body, response)` may return a value to send as JSON. */
export async function serveLoopback(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const body = raw ? JSON.parse(raw) : undefined;
    requests.push({ method: request.method, path: request.url, headers: request.headers, body, raw });
    const answer = await handle(request, body, response);
    if (answer !== undefined)
      response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/**
 * A relay to the service. `relay.intercept(path, forward)` may delay a call, lose its answer or,
 * by throwing, fail it.
 */
export async function relayTo(serviceUrl) {
  const relay = await serveLoopback(async ({ url, headers }, body, response) => {
    const forward = async () => {
      const init = { method: "POST", body: JSON.stringify(body) };
      const { authorization, "content-type": type } = headers;
      const answer = await fetch(serviceUrl + url, {
        ...init,
        headers: { authorization, "content-type": type },
      });
      response.statusCode = answer.status;
      return answer.json();
    };
    try {
      return await (relay.intercept ? relay.intercept(url, forward) : forward());
    } catch {
      response.statusCode = 503;
      return { code: "unavailable", detail: "down" };
    }
  });
  return relay;
}
