// Tokens in the shapes that real providers give them.
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { issuerSchema, subjectVerifier } from "../../server/access/issuers.js";

const { privateKey, publicKey } = await generateKeyPair("ES256");
const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] };
let [down, fetches, monotonic] = [false, 0, 0];
const provider = createServer((request, response) => {
  const isKeys = request.url === "/keys";
  if (isKeys) fetches++;
  response.writeHead(down ? 502 : 200, { "content-type": "application/json" });
  response.end(JSON.stringify(isKeys ? jwks : { issuer, jwks_uri: `${issuer}/keys` }));
});
await once(provider.listen(0, "127.0.0.1"), "listening");
const issuer = `http://127.0.0.1:${provider.address().port}`;
afterAll(() => provider.close());

async function verifier(settings) {
  const verify = await subjectVerifier(
    [issuerSchema.parse({ issuer, audience: "octroi", ...settings })],
    () => monotonic,
  );
  return async (claims, header) => {
    const token = await new SignJWT({
      iss: issuer,
      aud: "octroi",
      sub: "u-1",
      exp: Date.now() / 1000 + 3600,
      ...claims,
    })
      .setProtectedHeader({ alg: "ES256", kid: "one", ...header })
      .sign(privateKey);
    return verify(token, Date.now());
  };
}

const keycloak = { claims: { roles: "resource_access.mcp.example.com.roles" } };
const entra = { claims: { roles: "groups" } };
const cognito = { audience: undefined, client_id: ["app"] };

test.each([
  [
    "a client id with dots",
    keycloak,
    { resource_access: { mcp: {}, "mcp.example.com": { roles: ["a"] } } },
    ["a"],
  ],
  [
    "a longer name that leads nowhere",
    { claims: { roles: "a.b.c" } },
    { "a.b": {}, a: { b: { c: "x" } } },
    ["x"],
  ],
  ["an inherited name", { claims: { roles: "constructor" } }, {}, undefined],
  ["roles with spaces between them", {}, { roles: "Help Desk" }, ["Help", "Desk"]],
  ["a role with a space", { split_roles: false }, { roles: "Help Desk" }, ["Help Desk"]],
  ["groups that did not fit and are not used", {}, { roles: ["a"], _claim_names: { groups: "s" } }, ["a"]],
  ["a client_id and no aud", cognito, { aud: undefined, client_id: "app" }, undefined],
  [
    "the resource as its aud, as Cognito gives MCP clients",
    { ...cognito, audience: "https://mcp.example.com/mcp" },
    { aud: "https://mcp.example.com/mcp", client_id: "app" },
    undefined,
  ],
  ["a key binding that a front end checked", { accept_bound_tokens: true }, { cnf: { jkt: "k" } }, undefined],
])("a token with %s is read", async (_, settings, claims, roles) => {
  expect(await (await verifier(settings))(claims)).toEqual({ id: "u-1", roles });
});

test.each([
  ["groups that did not fit", entra, { _claim_names: { groups: "s" } }, {}, "did not fit"],
  ["only a mark that it has groups", entra, { hasgroups: true }, {}, "did not fit"],
  [
    "a logout event",
    {},
    { events: { "http://schemas.openid.net/event/backchannel-logout": {} } },
    {},
    "logout",
  ],
  ["a logout type", {}, {}, { typ: "application/Logout+JWT" }, "logout"],
  ["a key binding", {}, { cnf: { jkt: "k" } }, {}, "accept_bound_tokens"],
  ["another client's id", cognito, { aud: undefined, client_id: "other" }, {}, "client_id"],
  ["the client as its aud, as an ID token has", cognito, { aud: "app", client_id: "app" }, {}, "aud"],
  [
    "an unlisted resource as its aud",
    cognito,
    { aud: "urn:wiki", client_id: "app" },
    {},
    "its aud, urn:wiki, is not listed",
  ],
  ["a time that has passed", {}, { exp: 1 }, {}, "it has expired"],
  ["no aud where one is expected", {}, { aud: undefined, client_id: "octroi" }, {}, "no aud"],
  ["another type than the one required", { token_type: "at+jwt" }, {}, { typ: "JWT" }, "typ"],
])("a token with %s is refused", async (_, settings, claims, header, cause) => {
  await expect((await verifier(settings))(claims, header)).rejects.toThrow(cause);
});

test("an outage leaves the last keys in use for an hour, is not hammered, and is no fault of the token", async () => {
  const verify = await verifier({ jwks_url: `${issuer}/keys` });
  const unavailable = { kind: "unavailable", message: expect.stringContaining("502") };
  await verify();
  [down, fetches] = [true, 0];
  monotonic += 600_000;
  for (let n = 0; n < 5; n++) expect((await verify()).id).toBe("u-1");
  await expect(verify({}, { kid: "new" })).rejects.toMatchObject(unavailable);
  expect(fetches).toBe(1);

  monotonic += 3_000_001;
  await expect(verify()).rejects.toMatchObject(unavailable);
  down = false;
  monotonic += 1500;
  await expect(verify()).rejects.toMatchObject(unavailable);
  expect(fetches).toBe(2);
  monotonic += 1000;
  expect((await verify()).id).toBe("u-1");
  await expect(verify({}, { kid: "new" })).rejects.toThrow("no applicable key");
});

test("discovery refuses a configuration that names another issuer", async () => {
  const other = `${issuer}/other`;
  await expect((await verifier({ issuer: other }))({ iss: other })).rejects.toThrow("issuer does not match");
});
