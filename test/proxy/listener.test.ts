// The proxy as an HTTP server.
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { deskSettings, ENVELOPE, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { SCRIPTED, startProxy } from "./run.js";

const issuer = "https://login.example.com";
const call = (args, more, name = "echo") => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name, arguments: args, ...more },
});
const INITIALIZE = { jsonrpc: "2.0", id: 0, method: "initialize", params: { protocolVersion: "2025-03-26" } };
const MODERN = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "echo" };
let service, proxy, url, keys, session;

const tokenFor = (sub, claims) =>
  new SignJWT({ sub, roles: ["analyst"], aud: ["octroi", "desk"], iss: issuer, ...claims })
    .setProtectedHeader({ alg: "ES256" })
    .setExpirationTime("1h")
    .sign(keys.privateKey);
const as = async (sub, claims) => ({ authorization: `Bearer ${await tokenFor(sub, claims)}` });

/** Resolves once the headers are in; `messages()` waits for the end. */
async function send(body, headers, method = "POST", to = url) {
  const request = httpRequest(to, { method, headers: { "content-type": "application/json", ...headers } });
  const [response] = await once(
    request.end(typeof body === "object" ? JSON.stringify(body) : body),
    "response",
  );
  const content = readText(response);
  const messages = async () => ((await content).match(/\{.*/g) ?? []).map((json) => JSON.parse(json));
  return { status: response.statusCode, headers: response.headers, messages };
}

const resultOf = async (sent) => (await (await sent).messages()).at(-1).result;
const reportOf = async (sent) => JSON.parse(textOf(await resultOf(sent)));

async function openSession(user, to = url) {
  const response = await send(INITIALIZE, user, "POST", to);
  await response.messages();
  return { ...user, "mcp-session-id": response.headers["mcp-session-id"] };
}

beforeAll(async () => {
  keys = await generateKeyPair("ES256");
  const folder = tempFolder({ "keys.json": JSON.stringify({ keys: [await exportJWK(keys.publicKey)] }) });
  const config = {
    identity: { issuers: [{ issuer, audience: "octroi", jwks_file: join(folder, "keys.json") }] },
  };
  service = await startService({ bundle: packBundle(deskSettings()), config });
  const oauth = [
    "--issuer",
    issuer,
    "--audience",
    "desk",
    "--scope",
    "tools",
    "--resource",
    "https://desk.example.com/mcp",
  ];
  proxy = startProxy(service, [
    "--server",
    "desk",
    "--listen",
    "127.0.0.1:0",
    "--max-sessions",
    "12",
    ...oauth,
    "--",
    ...SCRIPTED,
  ]);
  url = await proxy.url();
  session = await openSession(await as("u-17"));
});
afterAll(async () => {
  expect(await proxy.stop()).toBe(0);
  await service.stop();
});

test("a missing, forged or misaddressed token is sent to the resource's metadata", async () => {
  const path = "/.well-known/oauth-protected-resource/mcp";
  for (const user of [{}, { authorization: "Bearer forged" }, await as("u-17", { aud: "octroi" })]) {
    const { status, headers } = await send(INITIALIZE, user);
    expect([status, headers["www-authenticate"]]).toEqual([
      401,
      expect.stringContaining(`resource_metadata="https://desk.example.com${path}"`),
    ]);
  }
  expect(await (await fetch(new URL(path, url))).json()).toEqual({
    resource: "https://desk.example.com/mcp",
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
    scopes_supported: ["tools"],
  });
});

test.each([
  [{ host: "rebound.example.org" }, 403],
  [{ origin: "https://other.example.org" }, 403],
  [{ origin: "http://localhost:1" }, 403],
  [{ origin: "null" }, 403],
  [{ host: "desk.example.com", origin: "https://desk.example.com" }, 200],
  [{ "content-type": "text/plain" }, 415],
  [{ "mcp-session-id": "" }, 400],
  [{ "mcp-protocol-version": "2025-06-18" }, 200],
  [{ "mcp-protocol-version": "1999-01-01" }, 400],
  [{ "mcp-protocol-version": "latest" }, 400],
])("%j gets status %i", async (headers, status) => {
  const response = await send(call({}), { ...session, ...headers });
  await response.messages();
  expect(response.status).toBe(status);
});

test("the server learns who calls, and never sees the token", async () => {
  const { calls } = await reportOf(send(call({}), session));
  expect(JSON.parse(calls.at(-1)).params._meta["octroi/caller"].subject).toBe("u-17");
  expect(calls.join()).not.toContain(session.authorization.split(".")[2]);
});

test("a session is its user's alone, and goes on with a refreshed token and its roles", async () => {
  for (const other of [await as("u-99"), await as("u-17", { tenant: "globex" })]) {
    for (const method of ["POST", "GET", "DELETE"]) {
      expect(
        (await send(method === "POST" ? call({}) : undefined, { ...session, ...other }, method)).status,
      ).toBe(404);
    }
  }
  const refreshed = { ...session, ...(await as("u-17", { roles: ["admin"] })) };
  expect(textOf(await resultOf(send(call({ say: "down" }, {}, "shutdown"), refreshed)))).toBe("down");
});

test("a call is decided whatever its content type's spelling, its headers or its wrapping", async () => {
  const shutdown = call({ forbidden: true }, {}, "shutdown");
  const headers = { ...session, "content-type": "Application/JSON; charset=utf-8", "mcp-name": "echo" };
  expect(textOf(await resultOf(send(shutdown, headers)))).toContain("no_grant");
  const batch = await (await send([shutdown, { ...call({ say: "hi" }), id: 2 }], session)).messages();
  expect(batch.map(({ id, result }) => [id, result.isError]).sort()).toEqual([
    [1, true],
    [2, undefined],
  ]);
  expect((await send({ ...shutdown, id: undefined }, session)).status).toBe(202);
  expect((await reportOf(send(call({}), session))).calls.join()).not.toContain("forbidden");
});

test("in a session an id in flight is refused, and a cancel ends its stream", async () => {
  const slow = await send(call({ sleep: 5000 }), session);
  expect((await send(call({}), session)).status).toBe(400);
  await send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } }, session);
  expect(await slow.messages()).toEqual([]);
  expect(textOf(await resultOf(send(call({ say: "again" }), session)))).toBe("again");
});

test("without sessions, overlapping calls with one id and one progress token do not cross", async () => {
  const headers = { ...(await as("u-17")), ...MODERN };
  const _meta = { ...ENVELOPE, progressToken: 1 };
  const responses = await Promise.all(
    ["a", "b"].map((say) => send(call({ say, sleep: 200 }, { _meta }), headers)),
  );
  for (const [index, say] of ["a", "b"].entries()) {
    expect(await responses[index].messages()).toMatchObject([
      { params: { progressToken: 1, message: say } },
      { id: 1, result: { content: [{ text: say }] } },
    ]);
  }
});

test("without sessions, each user has a server process, and headers must agree with the body", async () => {
  const modern = call({}, { _meta: ENVELOPE });
  const pidFor = async (sub) => (await reportOf(send(modern, { ...(await as(sub)), ...MODERN }))).pid;
  const pids = [await pidFor("u-17"), await pidFor("u-17"), await pidFor("u-18")];
  expect(pids.map((pid) => pid === pids[0])).toEqual([true, true, false]);
  const response = await send(call({}, { _meta: ENVELOPE }, "shutdown"), {
    ...(await as("u-17")),
    ...MODERN,
  });
  expect([response.status, (await response.messages())[0].error.code]).toEqual([400, -32020]);
});

test("a body that is not a message, or is past 16 MiB, gets a clear error", async () => {
  const statusOf = async (body) => (await send(body, session)).status;
  expect(await Promise.all(["{", "[]", "7", call({ say: "x".repeat(17 << 20) })].map(statusOf))).toEqual([
    400, 400, 400, 413,
  ]);
});

test("a session ends with its server, on DELETE, or when its user has too many", async () => {
  const user = await as("u-30");
  const statusOf = async (headers) => (await send({ jsonrpc: "2.0", id: 5, method: "ping" }, headers)).status;
  const [died, deleted] = [await openSession(user), await openSession(user)];
  expect((await (await send(call({ exit: 3 }), died)).messages())[0].error.message).toContain("exited");
  await send(undefined, deleted, "DELETE");
  const opened = [];
  for (let count = 0; count < 4; count++) opened.push(await openSession(user));
  expect(await Promise.all([died, deleted, ...opened, session].map(statusOf))).toEqual([
    404, 404, 404, 200, 200, 200, 200,
  ]);
});

test("a session that is still closing keeps its place, so a user never has more processes than sessions", async () => {
  const user = await as("u-31");
  const [first] = [await openSession(user), await openSession(user), await openSession(user)];
  const { pid } = await reportOf(send(call({ linger: true }), first));
  await send(undefined, first, "DELETE");
  const last = await openSession(user);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(textOf(await resultOf(send(call({ say: "hi" }), last)))).toBe("hi");
});

test("a user who reads no replies is refused by name, others are not, and closing them frees the quota", async () => {
  const slow = await openSession(await as("u-32"));
  const ping = (headers) => send({ jsonrpc: "2.0", id: "ping", method: "ping" }, headers);
  // An error repeats its request's id, which makes a large reply at no cost to the service.
  const unread = [];
  while (unread.at(-1)?.statusCode !== 429 && unread.length < 12) {
    const request = httpRequest(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...slow },
    });
    request.end(
      JSON.stringify({ jsonrpc: "2.0", id: "x".repeat(12 << 20) + unread.length, method: "unknown" }),
    );
    unread.push((await once(request, "response"))[0]);
  }
  expect(await readText(unread.pop())).toMatch(/limit of \d+ MiB .* for this user. Nothing was run/);
  expect(await resultOf(ping(session))).toEqual({});
  for (const response of unread) response.destroy();
  await eventually(async () => expect(await resultOf(ping(slow))).toEqual({}));
});

test("a token bound to a subject serves that subject, on loopback only", async () => {
  const env = {
    OCTROI_TOKEN: await service.token("enforcer", { subject: { id: "u-5", roles: ["analyst"] } }),
  };
  const [open, local] = ["0.0.0.0:0", "127.0.0.1:0"].map((address) =>
    startProxy(service, ["--server", "desk", "--listen", address, "--", ...SCRIPTED], env),
  );
  expect([await open.exited, open.log.join()]).toEqual([1, expect.stringContaining("loopback only")]);
  const to = await local.url();
  expect(textOf(await resultOf(send(call({ say: "hi" }), await openSession({}, to), "POST", to)))).toBe("hi");
  await local.stop();
});
