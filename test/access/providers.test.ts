// Providers as companies have them: behind a forward proxy, and each with its own habits.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { CookieJar } from "tough-cookie";
import { signInSchema } from "../../server/access/sign-in/configuration.js";
import { connectProvider } from "../../server/access/sign-in/oidc.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";
import { startProvider } from "./provider.js";

const groups = { security: "auditor" };
const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

async function serve(handle) {
  const server = createServer(handle);
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const sendJson = (response, status, body) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

describe("with a forward proxy as the only way out", () => {
  const forwarded = [];
  let service, provider, keys, other, announced;

  beforeAll(async () => {
    const proxy = await serve((request, response) => {
      forwarded.push(new URL(request.url).pathname);
      const options = { method: request.method, headers: { ...request.headers, via: "1.1 proxy" } };
      request.pipe(
        forward(request.url, options, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    });
    keys = await generateKeyPair("ES256");
    const jwks = { keys: [await exportJWK(keys.publicKey)] };
    other = await serve((request, response) => {
      if (!request.headers.via) return request.socket.destroy();
      announced ||= request.url === "/webhook";
      sendJson(response, 200, request.url === "/keys" ? jwks : { issuer: other, jwks_uri: `${other}/keys` });
    });
    const http = `127.0.0.1:${await freePort()}`;
    provider = await startProvider(
      `http://${http}/auth/callback`,
      { ann: { groups: ["security"] } },
      { clientAuthMethods: ["client_secret_basic"] },
    );
    provider.refuses = ({ headers }) => !headers.via && headers["user-agent"] !== "browser";
    const purge = { capability: "purge", kind: "destructive", schema: { type: "object" } };
    service = await startService({
      http,
      env: { HTTP_PROXY: proxy },
      config: {
        public_url: `http://${http}`,
        sign_in: { ...provider.settings, groups },
        identity: { issuers: [{ issuer: other, audience: "octroi" }] },
        webhook: { url: `${other}/webhook`, format: "slack" },
      },
      bundle: packBundle({
        servers: { files: { owner: "ops", tools: { purge } } },
        grants: [{ id: "purge", roles: ["ops"], capabilities: ["purge"], approval: { roles: ["leads"] } }],
      }),
    });
  });
  afterAll(() => Promise.all([service.stop(), provider.stop()]));

  test("a person signs in, at a provider that takes only client_secret_basic", async () => {
    const jar = new CookieJar();
    for (let url = `${service.url}/auth/sign-in`; !url.includes("/console/");) {
      if (url.includes("/interaction/")) url += "?account=ann";
      const headers = { "user-agent": "browser", cookie: await jar.getCookieString(url) };
      const response = await fetch(url, { headers, redirect: "manual" });
      for (const line of response.headers.getSetCookie()) await jar.setCookie(line, url);
      const body = await response.text();
      if (!response.headers.has("location")) throw new Error(body);
      url = new URL(response.headers.get("location"), url).href;
    }
    const headers = { cookie: await jar.getCookieString(`${service.url}/v1/`), "octroi-console": "1" };
    expect(await service.ok("GET", "/v1/whoami", { token: null, headers })).toMatchObject({ name: "ann" });
    expect(forwarded).toEqual(expect.arrayContaining(["/.well-known/openid-configuration", "/token", "/me"]));
  });

  test("an issuer's keys are found, and an approval is announced", async () => {
    const subjectToken = await new SignJWT({ iss: other, aud: "octroi", sub: "ben", roles: ["ops"] })
      .setProtectedHeader({ alg: "ES256" })
      .setExpirationTime("1h")
      .sign(keys.privateKey);
    const call = { subjectToken, action: { name: "purge" }, environment: { server: "files" } };
    expect((await service.decide(call)).approval.status).toBe("pending");
    await eventually(() => expect(announced).toBe(true));
  });
});

describe("a device sign-in is refused, and not taken for an outage,", () => {
  let provider;
  beforeAll(async () => {
    const issuer = await serve(({ url }, response) => {
      if (url === "/device") return sendJson(response, 400, { error: "unauthorized_client" });
      if (url === "/token") return sendJson(response, 400, { error: "authorization_declined" });
      const endpoints = {
        token_endpoint: `${issuer}/token`,
        device_authorization_endpoint: `${issuer}/device`,
      };
      sendJson(response, 200, { issuer, ...endpoints });
    });
    provider = connectProvider(signInSchema.parse({ issuer, client_id: "octroi", groups }), issuer);
  });

  test("when Okta keeps it from a web application", () =>
    expect(provider.startDevice(false)).rejects.toMatchObject({
      code: "sign_in_refused",
      message: expect.stringMatching(/native applications.*--no-browser/),
    }));

  test("when a person declines it at Entra ID", () =>
    expect(provider.pollDevice("code")).rejects.toMatchObject({ code: "sign_in_refused" }));
});
