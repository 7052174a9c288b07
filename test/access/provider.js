// A real OpenID provider on loopback. Its pages are replaced by plain ones, since its own load fonts from elsewhere.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";

const LIFETIMES = ["AccessToken", "DeviceCode", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"];
const page = (context, html) => Object.assign(context, { type: "html", body: html });

/**
 * `people` maps an account's id to its claims. Deleting an entry disables that account. With `signedInAt`, in
 * seconds, the provider reuses that sign-in whatever it is asked.
 */
export async function startProvider(redirectUri, people, configuration = {}) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Another site than the service's, as a real provider is.
  const issuer = `http://localhost:${server.address().port}`;
  const client = { client_id: "octroi", client_secret: randomUUID() };
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(issuer, {
    clients: [
      {
        ...client,
        redirect_uris: [redirectUri],
        grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
      },
    ],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: [randomUUID()] },
    ttl: Object.fromEntries(LIFETIMES.map((name) => [name, 3600])),
    claims: { openid: ["sub"], profile: ["groups", "org", "nickname"] },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    findAccount: (_, sub) => people[sub] && { accountId: sub, claims: () => ({ sub, ...people[sub] }) },
    renderError: (context, { error }) => page(context, error),
    features: {
      devInteractions: { enabled: false },
      deviceFlow: {
        enabled: true,
        userCodeInputSource: (context, form) =>
          page(context, `${form}<button form="op.deviceInputForm">Continue</button>`),
        userCodeConfirmSource: (context, form) =>
          page(context, `${form}<button form="op.deviceConfirmForm">Confirm</button>`),
        successSource: (context) => page(context, "Device signed in"),
      },
    },
    ...configuration,
  });

  async function interact(request, response) {
    const accountId = new URL(request.url, issuer).searchParams.get("account");
    if (!accountId)
      return response
        .setHeader("content-type", "text/html")
        .end('<form><input name="account" aria-label="Account">');
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    const result = {
      login: { accountId, ts: people[accountId]?.signedInAt },
      consent: { grantId: await grant.save() },
    };
    return provider.interactionFinished(request, response, result);
  }

  const state = { down: false, settings: { issuer, ...client, parameters: { prompt: "consent" } } };
  // A test can hold back the token endpoint's answer, after the refresh token is spent.
  provider.use(async (context, next) => {
    await next();
    if (context.path === "/token") await state.beforeTokens?.();
  });
  const serve = provider.callback();
  server.on("request", (request, response) => {
    if (state.down || state.refuses?.(request)) return request.socket.destroy();
    return request.url.startsWith("/interaction/") ? interact(request, response) : serve(request, response);
  });
  return Object.assign(state, { stop: () => server.close().closeAllConnections() });
}
