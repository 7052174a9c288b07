// OAuth 2.0 Token Exchange (RFC 8693): the identity provider trades the user's token for one that the server takes.
import { hash } from "node:crypto";
import * as openid from "openid-client";
import { clientAuth } from "../../common/provider.js";
import { messageOf } from "../../typescript/src/errors.js";
import { readBody } from "../frames.js";
import { httpClient } from "../http/client.js";
import type { ExchangeSettings } from "../config/schema.js";
import { type Issuer, readTokenResponse } from "./credential.js";

const TIMEOUT_S = 10;
const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

export function exchangeIssuer(settings: ExchangeSettings): Issuer {
  const { token_url: url, client_id } = settings;
  const provider = { issuer: url, token_endpoint: url };
  const config = new openid.Configuration(provider, client_id, undefined, clientAuth(settings));
  config.timeout = TIMEOUT_S;
  config[openid.customFetch] = post;
  // The file's schema allows http only on loopback.
  openid.allowInsecureRequests(config);
  return {
    // By token and not by user, since one of a user's tokens may be worth less than another.
    keyOf: ({ token }) => hash("sha256", token!),
    issue: ({ token }) => openid.genericGrantRequest(config, ...grantFor(settings, token!)).catch(failed),
  };
}

/** Entra ID refuses RFC 8693, and has a grant of its own for the same job. */
function grantFor(settings: ExchangeSettings, token: string): [type: string, Record<string, string>] {
  const { token_url, client_id, client_secret, client_auth, on_behalf_of, ...wanted } = settings;
  if (on_behalf_of) return [JWT_BEARER, { ...wanted, requested_token_use: "on_behalf_of", assertion: token }];
  const types = { subject_token_type: ACCESS_TOKEN, requested_token_type: ACCESS_TOKEN };
  return [TOKEN_EXCHANGE, { ...types, ...wanted, subject_token: token }];
}

/** Goes the way of the proxy's other requests, such as through `HTTPS_PROXY`. */
async function post(url: string, { headers, body, signal }: openid.CustomFetchOptions): Promise<Response> {
  const form = (body as URLSearchParams).toString();
  const answer = await httpClient({ url })({ method: "POST", headers, body: form, signal: signal! });
  const { text } = await readBody(answer.body);
  if (answer.status !== 200)
    return new Response(text, { status: answer.status, headers: { "content-type": "application/json" } });
  // The library would refuse an ID token beside it, whose issuer the file doesn't name, or a type that it doesn't know.
  return Response.json({ ...readTokenResponse(text), token_type: "bearer" });
}

/** An error's description may quote a token, so only its code is logged. */
function failed(error: Error): never {
  let cause = error.cause instanceof Response ? error.cause.status : messageOf(error.cause ?? error);
  if (error instanceof openid.ResponseBodyError)
    cause = `${error.status} ${/^[a-z_]{1,40}$/.exec(error.error)?.[0] ?? ""}`;
  throw new Error(`the token exchange failed: ${cause}`);
}
