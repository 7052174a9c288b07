import { type Dispatcher, EnvHttpProxyAgent } from "undici";

let shared: Dispatcher | undefined;

/** Makes the proxy's outgoing connections, as `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` say. */
export function dispatcher(): Dispatcher {
  return (shared ??= new EnvHttpProxyAgent({
    httpProxy: proxyIn("http_proxy"),
    httpsProxy: proxyIn("https_proxy"),
    // Many forward proxies allow CONNECT to port 443 only.
    proxyTunnel: false,
  }));
}

/** As in curl, a proxy may be given as HOST:PORT. */
function proxyIn(variable: string): string {
  const value = process.env[variable] || process.env[variable.toUpperCase()] || "";
  return value === "" || value.includes("://") ? value : `http://${value}`;
}
