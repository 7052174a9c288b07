// Signing in to an MCP server that asks for OAuth, and out again.
import { readdir, rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { credentialFile, readCredential, saveCredential } from "../../../../clients/common/credentials.js";
import { clientAuth, isSecureUrl } from "../../../../clients/common/provider.js";
import {
  checkSecure,
  providerFetch,
  type SavedSignIn,
  savedTokens,
  serverOf,
  SIGN_IN_FOLDER,
  signInName,
  whileLocked,
} from "../../../../clients/proxy/credentials/saved.js";
import type * as Mcp from "@modelcontextprotocol/client";
import { messageOf } from "../../../errors.js";
import { printWarnings } from "../../output.js";
import { type Callback, withCallback } from "./callback.js";

export interface UpstreamOptions {
  clientId?: string;
  scope?: string[];
  redirectUrl?: string;
  browser: boolean;
}

export async function loginUpstream(url: string, options: UpstreamOptions): Promise<void> {
  if (!isSecureUrl(url)) throw new Error("--upstream takes the server's https address");
  const signIn = await withCallback(options, (callback) => authorize(url, options, callback));
  const name = signInName(signIn.server);
  await whileLocked(name, () => saveCredential(name, signIn));
  console.log(`Signed in to ${signIn.server}.`);
  if (!signIn.refreshToken)
    printWarnings(["the provider gave no refresh token: sign in again when this one ends"]);
  if (process.env.OCTROI_UPSTREAM_TOKEN) printWarnings(["OCTROI_UPSTREAM_TOKEN is set, and is used instead"]);
}

/** The SDK does discovery, registration, PKCE and the checks of the issuer, and hands each result to `client`. */
async function authorize(
  serverUrl: string,
  options: UpstreamOptions,
  callback: Callback,
): Promise<SavedSignIn> {
  const { auth, extractWWWAuthenticateParams } = await import("@modelcontextprotocol/client");
  const challenge = extractWWWAuthenticateParams(await askWithoutToken(serverUrl));
  const secret = process.env.OCTROI_UPSTREAM_CLIENT_SECRET?.trim() || undefined;
  const saved = { server: serverOf(serverUrl) } as SavedSignIn;
  if (options.clientId) saved.clientInformation = { client_id: options.clientId, client_secret: secret };
  let discovery: Mcp.OAuthDiscoveryState | undefined, verifier: string, answer!: URLSearchParams;
  const client: Mcp.OAuthClientProvider = {
    redirectUrl: callback.url,
    clientMetadata: {
      client_name: "Octroi",
      redirect_uris: [callback.url],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    state: () => callback.state,
    discoveryState: () => discovery,
    saveDiscoveryState: (found) => void (discovery = found),
    saveResourceUrl: (resource) => void (saved.resource = resource),
    clientInformation: () => saved.clientInformation,
    saveClientInformation: (registered) => void (saved.clientInformation = registered),
    codeVerifier: () => verifier,
    saveCodeVerifier: (made) => void (verifier = made),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(saved, savedTokens(tokens, Date.now())),
    redirectToAuthorization: async (page) => void (answer = await callback.visit(checkSecure(page))),
  };
  const asked = {
    serverUrl,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: options.scope?.join(" ") ?? challenge.scope,
    fetchFn: providerFetch,
  };
  await auth(client, asked).catch((error: unknown) => {
    if (!discovery || saved.clientInformation) throw error;
    const cure = "register it yourself, and give --client-id and --redirect-url";
    throw new Error(`Octroi could not be registered at the server's provider (${messageOf(error)}): ${cure}`);
  });
  await auth(client, {
    ...asked,
    authorizationCode: answer.get("code")!,
    iss: answer.get("iss") ?? undefined,
  });
  return {
    ...saved,
    provider: discovery!.authorizationServerUrl,
    metadata: discovery!.authorizationServerMetadata,
  };
}

/** The server's 401 says where its metadata is, and which scope it needs. */
async function askWithoutToken(url: string): Promise<Response> {
  const response = await providerFetch(url, {
    method: "POST",
    headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    redirect: "manual",
  }).catch((error: Error) => {
    throw new Error(`cannot reach ${serverOf(url)} (${messageOf(error.cause ?? error)})`);
  });
  await response.body?.cancel();
  return response;
}

/** Ends the sign-in to that server, or to each one. Resolves to whether there was any. */
export async function logoutUpstreams(url?: string): Promise<boolean> {
  const files = await readdir(dirname(credentialFile(signInName("")))).catch(() => []);
  const names = files
    .filter((file) => file.endsWith(".json"))
    .map((file) => `${SIGN_IN_FOLDER}/${basename(file, ".json")}`)
    .filter((name) => url === undefined || name === signInName(serverOf(url)));
  for (const name of names) {
    await whileLocked(name, async () => {
      await revoke(name).catch((error: unknown) =>
        printWarnings([`a server's credential is deleted here, but not revoked: ${messageOf(error)}`]),
      );
      await rm(credentialFile(name), { force: true });
    });
  }
  return names.length > 0;
}

/** RFC 7009. */
async function revoke(name: string): Promise<void> {
  const { server, metadata, clientInformation, accessToken, refreshToken } =
    readCredential<SavedSignIn>(name)!;
  const { revocation_endpoint: endpoint } = (metadata ?? {}) as Mcp.OAuthMetadata;
  if (!endpoint) throw new Error(`the provider of ${server} names no revocation endpoint`);
  const [body, headers] = [new URLSearchParams({ token: refreshToken ?? accessToken }), new Headers()];
  clientAuth(clientInformation)(metadata as never, clientInformation, body, headers);
  const response = await providerFetch(endpoint, { method: "POST", headers, body, redirect: "error" });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`the provider of ${server} answered ${response.status}`);
}
