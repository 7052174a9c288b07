// Finding an identity provider.
import type * as OpenId from "openid-client";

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
