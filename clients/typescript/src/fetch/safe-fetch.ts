import { lookup } from "node:dns/promises";
import { BlockedDestinationError, type Hop, send, toResponse } from "./connection.js";

export { BlockedDestinationError };

export interface SafeFetchOptions extends Pick<
  RequestInit,
  "method" | "headers" | "body" | "signal" | "redirect"
> {
  /**
   * Whether to follow a redirect. The address that it leads to is checked whatever this returns.
   * @default the same host and port, and never from https to http
   */
  allowRedirect?: (to: URL, from: URL) => boolean | Promise<boolean>;
  /** Admits an address that is not public, such as that of one internal service. */
  allowAddress?: (address: string) => boolean;
  /** @default 5 */
  maxRedirects?: number;
  /**
   * The time for everything: names, redirects and the body.
   * @default 30000
   */
  timeoutMs?: number;
  /** @default the system's resolver */
  resolve?: (hostname: string) => Promise<string[]>;
}

const REDIRECTS = [301, 302, 303, 307, 308];
/** Any other header might be a credential. */
const CROSS_ORIGIN_HEADERS = /^(?:accept(?:-.+)?|content-.+|range|user-agent)$/;

/**
 * Fetches a URL that a model chose. A policy decides on the URL's name; this checks the address that the name
 * resolves to, and each redirect. Rejects with a BlockedDestinationError before it connects to one that fails.
 */
export async function safeFetch(url: string | URL, options: SafeFetchOptions = {}): Promise<Response> {
  const { resolve = resolveBySystem, allowAddress = () => false, timeoutMs = 30_000 } = options;
  const { signal, release } = deadline(timeoutMs, options.signal);
  try {
    let hop = await firstHop(url, options);
    for (let redirects = 0; ; redirects++) {
      const message = await send(hop, { resolve, allowAddress, signal });
      const { location } = message.headers;
      if (!REDIRECTS.includes(message.statusCode!) || !location || options.redirect === "manual") {
        return toResponse(message.on("close", release), hop, redirects > 0);
      }
      message.destroy();
      const to = new URL(location, hop.url);
      await checkRedirect(to, hop.url, redirects, options);
      hop = nextHop(hop, to, message.statusCode!);
    }
  } catch (error) {
    release();
    signal.throwIfAborted();
    throw error;
  }
}

async function resolveBySystem(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

// Node 20 may collect the timer of AbortSignal.any([AbortSignal.timeout(…)]) before it fires.
function deadline(timeoutMs: number, outer?: AbortSignal | null) {
  const controller = new AbortController();
  const timer = setTimeout(
    () => controller.abort(new DOMException("the fetch timed out", "TimeoutError")),
    timeoutMs,
  );
  const signal = outer ? AbortSignal.any([controller.signal, outer]) : controller.signal;
  return { signal, release: () => clearTimeout(timer) };
}

async function firstHop(url: string | URL, { method, headers, body }: SafeFetchOptions): Promise<Hop> {
  const request = new Request(url, { method, headers, body, duplex: "half" });
  const bytes = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
  return { url: new URL(request.url), method: request.method, headers: request.headers, body: bytes };
}

function staysOnHost(to: URL, from: URL): boolean {
  return to.host === from.host && (to.protocol === from.protocol || to.protocol === "https:");
}

async function checkRedirect(to: URL, from: URL, followed: number, options: SafeFetchOptions): Promise<void> {
  const { allowRedirect = staysOnHost, maxRedirects = 5, redirect } = options;
  if (followed >= maxRedirects) throw new BlockedDestinationError(`more than ${maxRedirects} redirects`);
  if (redirect === "error" || (await allowRedirect(new URL(to), new URL(from))) !== true) {
    throw new BlockedDestinationError(`the redirect to ${to.protocol}//${to.host} is not allowed`);
  }
}

/** Changes the method as the Fetch standard does. */
function nextHop({ url, method, headers, body }: Hop, to: URL, status: number): Hop {
  const becomesGet = status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
  const kept = [...headers].filter(
    ([name]) =>
      (to.origin === url.origin || CROSS_ORIGIN_HEADERS.test(name)) &&
      !(becomesGet && name.startsWith("content-")),
  );
  return { url: to, headers: new Headers(kept), ...(becomesGet ? { method: "GET" } : { method, body }) };
}
