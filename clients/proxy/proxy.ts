import { once } from "node:events";
import { tracerFromEnvironment } from "../common/tracing/environment.js";
import type { Tracer } from "../common/tracing/tracer.js";
import { withSignIn } from "./credentials/signed-in.js";
import { guardOptions, listenSettings, type ProxyFlags, upstreamTarget } from "./flags.js";
import type { ListenSettings } from "./listener.js";
import { serveStdio } from "./stdio.js";

/** Guards a server, or each one in a file, until the client leaves or a signal stops it. */
export async function runProxy(command: string[], flags: ProxyFlags): Promise<void> {
  const tracer = await tracerFromEnvironment("octroi-proxy", (message) =>
    console.error(`octroi: ${message}`),
  );
  try {
    await serve(command, flags, tracer);
  } finally {
    // The exporter can't be cancelled, and would keep the process alive for as long as it retries.
    if ((await tracer?.close()) === false) setTimeout(() => process.exit()).unref();
  }
}

async function serve(command: string[], flags: ProxyFlags, tracer?: Tracer): Promise<void> {
  if (flags.config) {
    const { configuredSettings } = await import("./config/endpoints.js");
    return serveHttp(await configuredSettings(flags.config, command, flags), tracer);
  }
  const guard = guardOptions(flags);
  const route = { guard, upstream: upstreamTarget(command, flags, guard) };
  if (!flags.listen) return serveStdio({ guard, upstream: withSignIn(route.upstream), tracer }, stopSignal());
  return serveHttp(await listenSettings(flags.listen, flags, route), tracer);
}

async function serveHttp(settings: ListenSettings, tracer?: Tracer): Promise<void> {
  for (const { route } of settings.endpoints) route.tracer = tracer;
  const stopped = stopSignal();
  // A desktop starts a proxy for each server, and those on stdio start faster without this.
  const { listen } = await import("./listener.js");
  const listener = await listen(settings);
  for (const { route, path } of settings.endpoints)
    console.error(`octroi: guarding ${route.guard.server} at ${listener.origin}${path}`);
  await stopped;
  await listener.close();
}

/** Servers run in process groups of their own, so a terminal's signals reach only the proxy. */
function stopSignal(): Promise<unknown> {
  return Promise.race(["SIGTERM", "SIGINT", "SIGHUP"].map((signal) => once(process, signal)));
}
