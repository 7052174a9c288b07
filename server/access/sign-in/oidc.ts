// The service as a client of the company's OpenID provider.
import * as openid from "openid-client";
import { OctroiError } from "../../errors.js";
import type { JsonObject } from "../../json/value.js";
import { readClaim } from "../claims.js";
import { discover } from "../../../clients/common/provider.js";
import { providerDown, withBackoff } from "../provider.js";
import { signInRefused } from "./person.js";
import type { SignInConfiguration } from "./configuration.js";

/** What the browser carries from the start of a sign-in to its callback. */
export interface Checks {
  expectedState: string;
  expectedNonce: string;
  pkceCodeVerifier: string;
}

export interface Grant {
  refreshToken?: string;
  /** When the person last proved who they are, in seconds, if the ID token says. */
  authTime?: number;
  /** The person's current claims, or nothing if the provider sent none. It may ask the provider. */
  claims(): Promise<JsonObject | undefined>;
}

export interface Provider {
  /** With `afresh`, the person must sign in again even if the provider remembers them. */
  start(afresh: boolean): Promise<{ url: string; checks: Checks }>;
  finish(query: string, checks: Checks): Promise<Grant>;
  startDevice(afresh: boolean): Promise<openid.DeviceAuthorizationResponse>;
  /** Resolves to `pending` or `slow_down` until the person has answered. */
  pollDevice(deviceCode: string): Promise<Grant | "pending" | "slow_down">;
  refresh(refreshToken: string): Promise<Grant>;
}

const PROVIDER_TIMEOUT_MS = 10_000;
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";

/** These errors say no to the person. Any other says nothing about them, so it ends no session. */
const REFUSALS =
  /^(invalid_grant|access_denied|authorization_declined|expired_token|(interaction|login|consent)_required)$/;

export function connectProvider(config: SignInConfiguration, redirectUri: string): Provider {
  const scope = [...new Set(["openid", ...config.scopes])].join(" ");
  const load = withBackoff(() => discover(config.issuer, PROVIDER_TIMEOUT_MS, config));
  let known: openid.Configuration | undefined;

  async function ask<T>(work: (client: openid.Configuration) => Promise<T>): Promise<T> {
    try {
      return await work((known ??= await load()));
    } catch (error) {
      throw failureOf(error);
    }
  }

  function grantOf(tokens: openid.TokenEndpointResponse & openid.TokenEndpointResponseHelpers): Grant {
    const inToken = tokens.claims() as JsonObject | undefined;
    async function claims(client: openid.Configuration): Promise<JsonObject | undefined> {
      if (!client.serverMetadata().userinfo_endpoint || (inToken && hasAll(config, inToken))) return inToken;
      const subject = (inToken?.sub as string | undefined) ?? openid.skipSubjectCheck;
      return {
        ...((await openid.fetchUserInfo(client, tokens.access_token, subject)) as JsonObject),
        ...inToken,
      };
    }
    return {
      refreshToken: tokens.refresh_token,
      authTime: tokens.claims()?.auth_time,
      claims: () => ask(claims),
    };
  }

  /** `max_age` obliges the provider to put `auth_time` in the ID token. Some device flows drop a `max_age` of 0. */
  function parametersOf(afresh: boolean): Record<string, string> {
    const prompt = `login ${config.parameters.prompt ?? ""}`.trim();
    return { ...config.parameters, ...(afresh && { prompt, max_age: "1" }), scope };
  }

  return {
    start: (afresh) =>
      ask(async () => {
        // Asking again shows that the provider is up, before the browser is sent there.
        const client = (known = await load());
        const checks = {
          expectedState: openid.randomState(),
          expectedNonce: openid.randomNonce(),
          pkceCodeVerifier: openid.randomPKCECodeVerifier(),
        };
        const url = openid.buildAuthorizationUrl(client, {
          ...parametersOf(afresh),
          redirect_uri: redirectUri,
          state: checks.expectedState,
          nonce: checks.expectedNonce,
          code_challenge: await openid.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
          code_challenge_method: "S256",
        });
        return { url: url.href, checks };
      }),
    finish: (query, checks) =>
      ask((client) => openid.authorizationCodeGrant(client, new URL(query, redirectUri), checks)).then(
        grantOf,
      ),
    startDevice: (afresh) =>
      ask((client) => {
        if (!client.serverMetadata().device_authorization_endpoint)
          throw noDeviceFlow("the provider has no device flow");
        return openid.initiateDeviceAuthorization(client, parametersOf(afresh)).catch((error: unknown) => {
          if (!(error instanceof openid.ResponseBodyError && error.error === "unauthorized_client"))
            throw error;
          throw noDeviceFlow(
            "the provider does not allow Octroi the device flow (Okta keeps it for native applications)",
          );
        });
      }),
    pollDevice: (device_code) =>
      ask((client) =>
        openid.genericGrantRequest(client, DEVICE_GRANT, { device_code }).then(grantOf, (error: unknown) => {
          const code = error instanceof openid.ResponseBodyError && error.error;
          if (code === "authorization_pending") return "pending";
          if (code === "slow_down") return code;
          throw error;
        }),
      ),
    refresh: (refreshToken) => ask((client) => openid.refreshTokenGrant(client, refreshToken)).then(grantOf),
  };
}

/** Many providers keep the ID token short, and give the other claims at their UserInfo endpoint. */
function hasAll({ claims: { properties, ...names } }: SignInConfiguration, claims: JsonObject): boolean {
  try {
    return [...Object.values(names), ...Object.values(properties)].every(
      (name) => readClaim(claims, name) !== undefined,
    );
  } catch {
    // The token says that a claim did not fit, and reading the person will refuse it for that.
    return true;
  }
}

function noDeviceFlow(cause: string): OctroiError {
  return signInRefused(`${cause}: sign in on a machine with a browser, or with --no-browser`);
}

function failureOf(error: unknown): OctroiError {
  if (error instanceof OctroiError) return error;
  if (error instanceof openid.ResponseBodyError || error instanceof openid.AuthorizationResponseError) {
    const said = [error.error, error.error_description].filter(Boolean).join(": ");
    if (REFUSALS.test(error.error)) return signInRefused(`the provider refused (${said})`);
    return providerDown("the identity provider failed", new Error(said));
  }
  return providerDown("the identity provider does not answer as it should", error);
}
