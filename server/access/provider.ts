// Reaching an identity provider, which may be down.
import type * as OpenId from "openid-client";
import { messageOf, OctroiError } from "../errors.js";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

export function providerDown(what: string, error: unknown): OctroiError {
  const cause = messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
  return new OctroiError("unavailable", "provider_unavailable", `${what} (${cause}): try again shortly`);
}

/** Callers share one run of `work`. After a failure they get that failure, for a pause that doubles each time. */
export function withBackoff<T>(work: () => Promise<T>, monotonic: () => number): () => Promise<T> {
  let running: Promise<T> | undefined;
  let retryAt = Infinity;
  let failures = 0;
  return () => {
    if (running && monotonic() < retryAt) return running;
    retryAt = Infinity;
    running = work();
    running.then(
      () => ([running, failures] = [undefined, 0]),
      () => (retryAt = monotonic() + Math.min(FIRST_PAUSE_MS * 2 ** failures++, LONGEST_PAUSE_MS)),
    );
    return running;
  };
}

/** Reads the issuer's OpenID configuration, and checks that it names that issuer. */
export async function discover(
  issuer: string,
  timeoutMs: number,
  client: { client_id: string; client_secret?: string } = { client_id: "octroi" },
): Promise<OpenId.Configuration> {
  // Most services have no provider, and start faster without the library.
  const openid = await import("openid-client");
  const url = new URL(issuer);
  const execute = url.protocol === "http:" ? [openid.allowInsecureRequests] : [];
  return openid.discovery(url, client.client_id, client.client_secret, undefined, {
    execute,
    timeout: timeoutMs / 1000,
  });
}

/** Whether a URL can be trusted with secrets: HTTPS, or HTTP that stays on this machine. */
export function isSecureUrl(text: string): boolean {
  const { protocol, hostname = "" } = URL.parse(text) ?? {};
  return (
    protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
  );
}
