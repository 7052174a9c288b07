// `login --upstream`, and the proxies and commands that then use the sign-in.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveLoopback } from "../client/loopback.js";
import { entry, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { freePort } from "../support/ports.js";
import { cleanEnvironment, cliPath, octroi, startService } from "../support/service.js";
import { startOAuthServer } from "./oauth-server.js";
import { AS_ANALYST, startProxy } from "./run.js";

const env = { XDG_CONFIG_HOME: tempFolder() };
const folder = join(env.XDG_CONFIG_HOME, "octroi/upstreams");
const savedFiles = () =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".json") ? [join(folder, name)] : []));
const draft = (url) => octroi(["manifest", "draft", "--server", "notes", "--upstream", url], { env });
const proxyFor = (url, ...flags) =>
  startProxy(service, ["--server", "notes", ...AS_ANALYST, "--upstream", url, ...flags], env);
let service, server, proxies, cure;

/** The person's browser follows the printed address. */
async function login(url, flags = [], more = {}) {
  const args = [cliPath, "login", "--upstream", url, "--no-browser", ...flags];
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      args,
      { env: { ...cleanEnvironment(), ...env, ...more } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
  const [, page] = /^Sign in at (\S+)/.exec((await once(child.stderr, "data"))[0]) ?? [];
  if (page) await (await fetch(page)).text();
  return ended;
}

async function whoami(proxy) {
  const { result, error } = await proxy.call("whoami");
  return error?.message ?? textOf(result);
}
const SIGNED_IN = "You sent [credential]";

beforeAll(async () => {
  const bundle = packBundle({
    servers: { notes: { owner: "platform", tools: { whoami: entry("open") } } },
    grants: [{ id: "open", roles: ["analyst"], capabilities: ["open"] }],
  });
  [service, server] = await Promise.all([startService({ bundle }), startOAuthServer()]);
  proxies = [server.url, `${server.url}/`, `${server.url}?read_only=true`].map((url) => proxyFor(url));
  cure = `run \`octroi login --upstream ${server.url}\``;
});
afterAll(async () => {
  await Promise.all(proxies.map((proxy) => proxy.stop()));
  await Promise.all([service.stop(), server.stop()]);
});

test("a 401 names the command, after which the server is drafted and a running proxy works", async () => {
  expect(await draft(server.url)).toMatchObject({ code: 1, stderr: expect.stringContaining(cure) });
  expect((await proxies[2].request("initialize", {})).error.message).toContain(cure);

  expect(await login(server.url)).toMatchObject({ code: 0, stdout: `Signed in to ${server.url}.\n` });
  expect(savedFiles().map((file) => statSync(file).mode & 0o077)).toEqual([0]);
  const { stdout } = await draft(server.url);
  expect(stdout).toContain("whoami");
  expect(stdout).not.toContain(server.secrets[0]);
  expect(await Promise.all(proxies.map(whoami))).toEqual([SIGNED_IN, SIGNED_IN, SIGNED_IN]);
  expect(server.renewals).toBe(0);
});

test("proxies that meet an expired token at once renew it once, and each call runs once", async () => {
  for (const renewals of [1, 2]) {
    Object.assign(server, { refusals: 0, runs: 0 }).expireTokens();
    // The provider answers only when every proxy has been refused, and so wants to renew.
    server.beforeRenewal = () => eventually(() => expect(server.refusals).toBe(6));
    expect(await Promise.all([...proxies, ...proxies].map(whoami))).toEqual(Array(6).fill(SIGNED_IN));
    expect(server).toMatchObject({ renewals, runs: 6 });
  }
  server.beforeRenewal = undefined;
});

test("a token is renewed by its stated lifetime, before the server has to refuse it", async () => {
  Object.assign(server, { lifetime: 0 }).expireTokens();
  await whoami(proxies[0]);
  Object.assign(server, { lifetime: 3600, refusals: 0, renewals: 0 }).expireTokens();
  expect(await Promise.all(proxies.map(whoami))).toEqual([SIGNED_IN, SIGNED_IN, SIGNED_IN]);
  expect(server).toMatchObject({ refusals: 0, renewals: 1 });
});

test("a provider's outage ends no sign-in", async () => {
  Object.assign(server, { isDown: true }).expireTokens();
  expect(await whoami(proxies[0])).toMatch(/could not be renewed \(server_error\).*Nothing was run/);
  server.isDown = false;
  expect(await whoami(proxies[0])).toBe(SIGNED_IN);
});

test("the credential goes to no other server, serves no listening proxy, and reaches no model, log or record", async () => {
  const other = await serveLoopback((_request, _body, response) => void response.writeHead(401).end());
  await draft(other.url);
  other.close();
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  const listening = proxyFor(server.url, "--listen", "127.0.0.1:0");
  const answer = await fetch(await listening.url(), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: {} }),
  });
  expect(await answer.text()).toContain("HTTP status 401. Nothing was run");
  await listening.stop();

  const record = (await service.cli(["audit", "export"])).stdout;
  expect(record).toContain(SIGNED_IN);
  const written = [record, service.output, proxies.map(({ lines, log }) => [lines, log])].join();
  expect(server.secrets.filter((secret) => written.includes(secret))).toEqual([]);
});

test("a 401 does not show the model a key that is part of the server's address", async () => {
  const key = randomUUID();
  const other = await serveLoopback((_request, _body, response) => void response.writeHead(401).end());
  const proxy = proxyFor(`${other.url}/s/${key}/mcp`);
  const { message } = (await proxy.request("initialize", {})).error;
  await proxy.stop();
  other.close();
  expect(message).toContain("`octroi login --upstream URL`, with the server's address");
  expect(message).not.toContain(key);
});

test("a damaged or revoked sign-in names the command", async () => {
  writeFileSync(savedFiles()[0], "{");
  expect(await whoami(proxies[0])).toContain(`${cure}. Nothing was run`);
  await login(server.url);
  server.endSignIns();
  expect(await whoami(proxies[0])).toContain(`HTTP status 401. To sign in, ${cure}. Nothing was run`);
  expect(savedFiles()).toEqual([]);
});

test("a provider without registration takes a given client, and logout revokes its tokens", async () => {
  const redirect = `http://localhost:${await freePort()}/back`;
  const client = { client_id: "desk", client_secret: randomUUID(), redirect_uris: [redirect] };
  const closed = await startOAuthServer(client);
  try {
    expect(await login(closed.url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--client-id"),
    });
    const flags = ["--client-id", "desk", "--redirect-url", redirect];
    const signedIn = await Promise.all([
      login(closed.url, flags, { OCTROI_UPSTREAM_CLIENT_SECRET: client.client_secret }),
      login(server.url),
    ]);
    expect(signedIn).toMatchObject([{ code: 0 }, { code: 0 }]);
    const status = async () => {
      const headers = { authorization: `Bearer ${closed.secrets[0]}` };
      return (await fetch(closed.url, { method: "POST", headers })).status;
    };
    expect(await status()).not.toBe(401);
    const signedOut = { stdout: "Signed out.\n", stderr: "" };
    expect(await octroi(["logout", "--upstream", closed.url], { env })).toMatchObject(signedOut);
    expect([await status(), await whoami(proxies[0])]).toEqual([401, SIGNED_IN]);
    expect(await octroi(["logout"], { env })).toMatchObject(signedOut);
    expect(await whoami(proxies[0])).toContain(cure);
  } finally {
    closed.stop();
  }
});
