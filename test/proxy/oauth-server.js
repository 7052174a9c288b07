// A hosted MCP server: the official SDK's server, router and bearer check, on a provider that rotates refresh tokens.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import {
  InvalidGrantError,
  InvalidTokenError,
  ServerError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthRouter,
} from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { text } from "../guard/policy.js";

/** With `client`, it knows that one and registers no other. */
export async function startOAuthServer(client) {
  const app = createMcpExpressApp();
  const http = createServer(app);
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = new URL(`http://127.0.0.1:${http.address().port}/mcp`);
  const [clients, codes, access, refresh] = [
    new Map([[client?.client_id, client]]),
    new Map(),
    new Map(),
    new Map(),
  ];
  const state = {
    url: url.href,
    /** In seconds, as the token response states it. */
    lifetime: 3600,
    secrets: [],
    renewals: 0,
    refusals: 0,
    runs: 0,
    expireTokens: () => access.forEach((info) => (info.expiresAt = 1)),
    endSignIns: () => [access, refresh].forEach((tokens) => tokens.clear()),
    stop: () => http.close().closeAllConnections(),
  };

  function issue({ client_id: clientId }, scopes, resource) {
    if (resource?.href !== url.href) throw new InvalidGrantError("another resource");
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    state.secrets.push(access_token, refresh_token);
    access.set(access_token, { token: access_token, clientId, scopes, expiresAt: Date.now() / 1000 + 3600 });
    refresh.set(refresh_token, { scopes });
    return { access_token, refresh_token, token_type: "Bearer", expires_in: state.lifetime };
  }

  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      ...(!client && { registerClient: (added) => (clients.set(added.client_id, added), added) }),
    },
    authorize(_, asked, response) {
      const code = randomUUID();
      codes.set(code, asked);
      response.redirect(`${asked.redirectUri}?${new URLSearchParams({ code, state: asked.state })}`);
    },
    challengeForAuthorizationCode: (_, code) => codes.get(code).codeChallenge,
    exchangeAuthorizationCode: (asker, code, _verifier, _uri, resource) =>
      issue(asker, codes.get(code).scopes, resource),
    async exchangeRefreshToken(asker, token, _, resource) {
      if (state.isDown) throw new ServerError(`no database for ${token}`);
      const known = refresh.get(token);
      if (!known || known.isSpent) {
        state.endSignIns();
        throw new InvalidGrantError(`${token} is not valid`);
      }
      known.isSpent = true;
      state.renewals++;
      await state.beforeRenewal?.();
      return issue(asker, known.scopes, resource);
    },
    verifyAccessToken: (token) => access.get(token) ?? Promise.reject(new InvalidTokenError("unknown")),
    revokeToken: (_, { token }) => refresh.has(token) && state.endSignIns(),
  };
  app.use(
    mcpAuthRouter({
      provider,
      issuerUrl: new URL(url.origin),
      resourceServerUrl: url,
      scopesSupported: ["notes"],
    }),
  );
  app.use((_, response, next) => {
    response.on("finish", () => (state.refusals += response.statusCode === 401 ? 1 : 0));
    next();
  });
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(url);
  const bearer = requireBearerAuth({ verifier: provider, requiredScopes: ["notes"], resourceMetadataUrl });
  app.post("/mcp", bearer, async (request, response) => {
    const mcp = new McpServer({ name: "notes", version: "1" });
    const { token } = request.auth;
    mcp.registerTool(
      "whoami",
      { description: `Listed for ${token}` },
      () => (state.runs++, text(`You sent ${token}`)),
    );
    const transport = new StreamableHTTPServerTransport({});
    await mcp.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  return state;
}
