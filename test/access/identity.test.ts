import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder, writeFiles } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";

async function signingKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const claims = { iss: "file", aud: "octroi", sub: "u-1", exp: Math.floor(Date.now() / 1000) + 600 };
  return {
    jwks: JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid }] }),
    claims,
    sign: (more) =>
      new SignJWT({ ...claims, ...more }).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey),
  };
}

const [key, nextKey, impostor] = await Promise.all(["one", "two", "one"].map(signingKey));
const folder = tempFolder({ "jwks.json": `\ufeff${key.jwks}` });
let published = key.jwks;
const provider = createServer((_, response) => response.end(published));
const action = { name: "read" };
let service, identity;

async function decided(request, token, by = service) {
  const decision = await by.decide({ action, ...request }, token);
  return { ...(await by.record(decision.decisionId)), answer: decision, code: decision.reasons[0].code };
}

beforeAll(async () => {
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const properties = { login: "preferred_username", address: "email" };
  const claims = { roles: "realm.roles", tenant: "https://example.com/org", properties };
  const issuers = [
    { issuer: "file", audience: "octroi", jwks_file: join(folder, "jwks.json") },
    { issuer: "url", audience: ["octroi"], jwks_url: `http://127.0.0.1:${provider.address().port}/`, claims },
    { issuer: "gone", audience: "octroi", jwks_url: `http://127.0.0.1:${await freePort()}/` },
  ];
  identity = { issuers };
  service = await startService({ bundle: regoBundle("allow := true"), config: { identity } });
});
afterAll(async () => {
  await service.stop();
  provider.close();
});

describe("a subjectToken", () => {
  test("supplies the subject, whatever the request claims, and is not kept", async () => {
    const subjectToken = await key.sign({ roles: "analyst oncall", tenant: "acme", act: { sub: "mailer" } });
    const record = await decided({ subjectToken, subject: { id: "u-1", roles: ["admin"] } });
    const subject = { id: "u-1", roles: ["analyst", "oncall"], tenant: "acme", agent: "mailer" };
    expect(record.input.subject).toEqual({ ...subject, verified: true });
    expect(record).toMatchObject({ subject: "u-1", agent: "mailer", answer: { subject } });
    expect(JSON.stringify(record) + service.output.join()).not.toContain(subjectToken.split(".")[2]);
  });

  test("has its claims mapped by path or by a namespaced name", async () => {
    const subjectToken = await key.sign({
      iss: "url",
      realm: { roles: ["analyst"] },
      "https://example.com/org": "acme",
    });
    expect((await decided({ subjectToken })).input.subject).toEqual({
      id: "u-1",
      roles: ["analyst"],
      tenant: "acme",
      verified: true,
    });
  });

  test("supplies the properties that the issuer's claims name, and no others", async () => {
    const subjectToken = await key.sign({ iss: "url", preferred_username: "ann", team: "x" });
    const subject = { id: "u-1", properties: { login: "ben", address: "ben@example.com" } };
    expect((await decided({ subjectToken, subject })).input.subject.properties).toEqual({ login: "ann" });
  });

  test.each([
    ["has a mistyped property", () => key.sign({ iss: "url", preferred_username: ["ann"] })],
    [
      "has an unchecked address",
      () => key.sign({ iss: "url", email: "a@example.com", email_verified: false }),
    ],
    ["is expired", () => key.sign({ exp: 1 })],
    ["never expires", () => key.sign({ exp: undefined })],
    ["is not valid yet", () => key.sign({ nbf: key.claims.exp })],
    ["is for another audience", () => key.sign({ aud: "mail" })],
    ["is from an unknown issuer", () => key.sign({ iss: "other" })],
    ["is signed by another key", () => impostor.sign()],
    ["is unsigned", () => new UnsecuredJWT(key.claims).encode()],
    [
      "is signed with the public key as a secret",
      () =>
        new SignJWT(key.claims).setProtectedHeader({ alg: "HS256", kid: "one" }).sign(Buffer.from(key.jwks)),
    ],
    ["has no subject", () => key.sign({ sub: undefined })],
    ["has a mistyped tenant", () => key.sign({ tenant: ["acme"] })],
    ["has mistyped roles", () => key.sign({ roles: { admin: true } })],
    ["names another subject than the request", () => key.sign({ sub: "u-2" })],
    ["is no JWT", () => "x.y"],
  ])("that %s is unauthenticated", async (_, make) => {
    expect((await decided({ subjectToken: await make(), subject: { id: "u-1" } })).code).toBe(
      "unauthenticated",
    );
  });

  test("whose keys can't be fetched is denied as unavailable, and a listing is told to try again", async () => {
    const subjectToken = await key.sign({ iss: "gone" });
    expect(await decided({ subjectToken })).toMatchObject({ allow: false, code: "unavailable" });
    expect((await service.api("POST", "/v1/tools/filter", { body: { subjectToken } })).status).toBe(503);
  });

  test("can be required", async () => {
    const strict = await startService({
      databaseUrl: service.databaseUrl,
      config: { identity: { ...identity, require_token: true } },
    });
    const codes = [
      await decided({ subject: { id: "u-1" } }, undefined, strict),
      await decided({ subjectToken: await key.sign() }, undefined, strict),
    ];
    await strict.stop();
    expect(codes.map(({ code }) => code)).toEqual(["unauthenticated", "granted"]);
  });

  test.each(["file", "url"])("follows a rotation of the keys in a %s", async (iss) => {
    published = nextKey.jwks;
    writeFiles(folder, { "jwks.json": nextKey.jwks });
    await eventually(async () =>
      expect((await decided({ subjectToken: await nextKey.sign({ iss }) })).code).toBe("granted"),
    );
    expect((await decided({ subjectToken: await key.sign({ iss }) })).code).toBe("unauthenticated");
  });
});

describe("a binding", () => {
  let token;
  beforeAll(async () => {
    token = await service.token("enforcer", {
      tenant: "acme",
      server: "files",
      subject: { id: "u-1", roles: ["analyst", "oncall"] },
    });
  });

  test("fills in what a request leaves out", async () => {
    const { input } = await decided({}, token);
    expect(input.subject).toEqual({
      id: "u-1",
      roles: ["analyst", "oncall"],
      tenant: "acme",
      verified: false,
    });
    expect(input.environment.server).toBe("files");
  });

  test("to a subject fixes all but the agent, on every API", async () => {
    const flags =
      "--role enforcer --subject u-1 --subject-role developer contractor --subject-property login=a=b";
    const bound = (await service.cli(["token", "create", ...flags.split(" ")])).stdout.trim();
    const fixed = { id: "u-1", roles: ["developer", "contractor"], properties: { login: "a=b" } };
    const subject = { id: "u-1", roles: ["developer"], properties: { login: "ben", team: "x" }, agent: "a" };
    expect((await decided({ subject }, bound)).input.subject).toEqual({
      ...fixed,
      agent: "a",
      verified: false,
    });
    const subjectToken = await (published === key.jwks ? key : nextKey).sign({ roles: "developer" });
    expect((await decided({ subjectToken }, bound)).input.subject).toEqual({ ...fixed, verified: true });
    expect((await decided({ subject: { id: "u-1", tenant: "acme" } }, bound)).code).toBe("cross_tenant");

    const post = (path, body) => service.api("POST", path, { token: bound, body });
    expect((await post("/v1/tools/filter", { subject })).body.subject).toMatchObject(fixed);
    await post("/access/v1/evaluation", {
      subject: { type: "user", id: "u-1", properties: { roles: ["developer"], login: "ben" } },
      action: { name: "by-authzen" },
      resource: { type: "file", id: "a" },
    });
    const [{ decisionId }] = (await service.ok("GET", "/v1/decisions?tool=by-authzen")).decisions;
    expect((await service.record(decisionId)).input.subject).toEqual({ ...fixed, verified: false });
    expect((await post("/v1/data/mcp/allow", { input: { subject } })).status).toBe(403);
  });

  test.each([
    ["--subject-property login=a", "needs --subject"],
    ["--subject u-1 --subject-property login", "takes NAME=VALUE"],
    ["--subject u-1 --subject-property a=1 --subject-property a=2", "names a twice"],
  ])("is not made with %s", async (flags, cause) => {
    const { stderr } = await service.cli(["token", "create", "--role", "enforcer", ...flags.split(" ")]);
    expect(stderr).toContain(cause);
  });

  test.each([
    [{ subject: { id: "u-1", tenant: "globex" } }, "cross_tenant"],
    [{ resource: { tenant: "globex" } }, "cross_tenant"],
    [{ environment: { server: "mail" } }, "unauthenticated"],
    [{ subject: { id: "u-2" } }, "unauthenticated"],
    [{ subject: { id: "u-1", roles: ["admin"] } }, "unauthenticated"],
  ])("denies %j, on record under the token's tenant", async (request, code) => {
    expect(await decided(request, token)).toMatchObject({ allow: false, code, tenant: "acme" });
  });

  test("is the only way to leave the subject out", async () => {
    expect((await decided({})).code).toBe("unauthenticated");
  });
});
