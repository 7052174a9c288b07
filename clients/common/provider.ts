// Being an identity provider's client.
import type * as OpenId from "openid-client";
import { outboundFetch } from "./outbound.js";

export interface ProviderClient {
  client_id: string;
  client_secret?: string;
  /** Whether the secret goes in a Basic header or in the form. By default, as the provider's metadata says. */
  client_auth?: "basic" | "post";
}

/** Reads the issuer's OpenID configuration, and checks that it names that issuer. */
export async function discover(
  issuer: string,
  timeoutMs: number,
  client: ProviderClient = { client_id: "octroi" },
): Promise<OpenId.Configuration> {
  // Most services have no provider, and start faster without the library.
  const openid = await import("openid-client");
  const url = new URL(issuer);
  const execute = url.protocol === "http:" ? [openid.allowInsecureRequests] : [];
  return openid.discovery(url, client.client_id, undefined, clientAuth(client), {
    execute,
    timeout: timeoutMs / 1000,
    [openid.customFetch]: outboundFetch,
  });
}

export function clientAuth({ client_id, client_secret, client_auth }: ProviderClient): OpenId.ClientAuth {
  return (provider, _client, form, headers) => {
    const takesPost = provider.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    if (client_secret && (client_auth ? client_auth === "basic" : !takesPost)) {
      // The library's Basic header also escapes "-", "_" and ".", which many providers don't undo.
      const login = btoa([client_id, client_secret].map(encodeURIComponent).join(":"));
      return headers.set("authorization", `Basic ${login}`);
    }
    form.set("client_id", client_id);
    if (client_secret) form.set("client_secret", client_secret);
  };
}

/** Whether a URL can be trusted with secrets: HTTPS, or HTTP that stays on this machine. */
export function isSecureUrl(text: string): boolean {
  const { protocol, hostname = "" } = URL.parse(text) ?? {};
  return (
    protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
  );
}
