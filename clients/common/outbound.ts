// Requests to other systems, such as identity providers, webhooks and MCP servers.
import type { Dispatcher } from "undici";

let shared: Promise<Dispatcher> | undefined;

/** Makes their connections, as `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` say. */
export function dispatcher(): Promise<Dispatcher> {
  // Most commands make no such request, and start faster without the library.
  return (shared ??= import("undici").then(
    ({ default: undici }) =>
      new undici.EnvHttpProxyAgent({
        httpProxy: proxyIn("http_proxy"),
        httpsProxy: proxyIn("https_proxy"),
        // Many forward proxies allow CONNECT to port 443 only.
        proxyTunnel: false,
      }),
  ));
}

export async function outboundFetch(url: string | URL, options?: object): Promise<Response> {
  return fetch(url, { ...options, dispatcher: await dispatcher() } as object);
}

/** As in curl, a proxy may be given as HOST:PORT. */
function proxyIn(variable: string): string {
  const value = process.env[variable] || process.env[variable.toUpperCase()] || "";
  return value === "" || value.includes("://") ? value : `http://${value}`;
}
