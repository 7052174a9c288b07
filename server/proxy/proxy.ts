import { once } from "node:events";
import { guardOptions, listenSettings, type ProxyFlags, upstreamTarget } from "./flags.js";
import { listen } from "./listener.js";
import { serveStdio } from "./stdio.js";

/** Guards a server until the client leaves or a signal stops it. */
export async function runProxy(command: string[], flags: ProxyFlags): Promise<void> {
  const guard = guardOptions(flags);
  const route = { guard, upstream: upstreamTarget(command, flags, guard) };
  const settings = flags.listen && (await listenSettings(flags.listen, flags, guard));
  const stopped = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
  if (!settings) return serveStdio(route, stopped);

  const listener = await listen(route, settings);
  console.error(`octroi: guarding ${flags.server} at ${listener.url.href}`);
  await stopped;
  await listener.close();
}
