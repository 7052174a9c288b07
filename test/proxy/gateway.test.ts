// Many servers and many users behind one `proxy --config`.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer as McpServer2 } from "@modelcontextprotocol/server";
import { decodeJwt, exportJWK, generateKeyPair, SignJWT } from "jose";
import { serveLoopback } from "../client/loopback.js";
import { entry, text, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { createDatabase, sql, startService } from "../support/service.js";
import { officialServer, SCRIPTED, startProxy } from "./run.js";

const info = { name: "test", version: "1" };
const [issuer, downIssuer] = ["https://login.example.com", "https://down.example.com"];
const [ana, ben] = ["ana", "ben"].map((name) => `${name}_${randomUUID().slice(0, 8)}`);
const clientSecret = randomUUID();
const vault = tempFolder();
/** Every credential that was handed out, and whose it is. */
const owners = new Map();
const exchanges = [];
const clients = [];
let keys, service, provider, tickets, wiki, stuck, proxy, origin;

const urlOf = (server) => `https://mcp.example.com/${server}/mcp`;
const tokenFor = (sub, claims) =>
  new SignJWT({ sub, roles: ["analyst"], aud: "octroi", iss: issuer, jti: randomUUID(), ...claims })
    .setProtectedHeader({ alg: "ES256" })
    .setExpirationTime("1h")
    .sign(keys.privateKey);

function issue(user, secret = randomUUID()) {
  owners.set(secret, user);
  return secret;
}

const store = (server, user, content) => writeFileSync(join(vault, `${server}-${user}`), `${content}\n`);

async function listenOn(port, handle) {
  const server = createServer(handle);
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { port: server.address().port, url: `http://127.0.0.1:${server.address().port}`, close };
}

async function exchangeToken(request, response) {
  const form = Object.fromEntries(new URLSearchParams(await readText(request)));
  const { sub, lifetime = 600, refuse } = decodeJwt(form.subject_token ?? form.assertion);
  exchanges.push({ ...form, login: request.headers.authorization });
  const refusal = { error: "invalid_grant", error_description: form.subject_token };
  response.statusCode = refuse ? 400 : 200;
  // Some providers leave out the token's type, add an ID token, or write the lifetime as text.
  const issued = () => ({
    access_token: issue(sub),
    id_token: form.subject_token,
    expires_in: `${lifetime}`,
  });
  response.end(JSON.stringify(refuse ? refusal : issued()));
}

/** A server of the first SDK, whose sessions end with it. */
async function startTickets(port = 0) {
  const [transports, seen] = [new Map(), []];
  const server = await listenOn(port, async (request, response) => {
    seen.push(request.headers);
    const id = request.headers["mcp-session-id"];
    if (id) return transports.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void transports.set(id, transport),
    });
    const mcp = new McpServer1(info);
    const bearerOf = ({ requestInfo }) => requestInfo.headers.authorization.replace("Bearer ", "");
    mcp.registerTool("whoami", {}, (extra) => text(owners.get(bearerOf(extra))));
    mcp.registerTool("echo", {}, (extra) => text(`I was given ${bearerOf(extra)}`));
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  return { ...server, seen };
}

/** A server of the second SDK, which keeps no sessions. */
function startWiki() {
  return serveLoopback(async ({ method, headers }, body, response) => {
    const handler = createMcpHandler(() => {
      const mcp = new McpServer2(info);
      mcp.registerTool("whoami", {}, () => text(owners.get(headers["x-api-key"])));
      return mcp;
    });
    const answer = await handler.fetch(
      new Request(wiki.url, { method, headers, body: JSON.stringify(body) }),
    );
    Readable.from(answer.body ?? []).pipe(
      response.writeHead(answer.status, Object.fromEntries(answer.headers)),
    );
  });
}

async function connect(server, token) {
  const client = new Client(info);
  clients.push(client);
  const requestInit = { headers: { authorization: `Bearer ${await token}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${origin}/${server}/mcp`), { requestInit }),
  );
  return async (name, args) => textOf(await client.callTool({ name, arguments: args }));
}

async function probe(path, host = "10.1.2.3:8760", headers) {
  const [response] = await once(get(origin + path, { headers: { host, ...headers } }), "response");
  return { status: response.statusCode, headers: response.headers, body: await readText(response) };
}

beforeAll(async () => {
  keys = await generateKeyPair("ES256");
  [provider, tickets, wiki, stuck] = await Promise.all([
    listenOn(0, (request, response) =>
      request.url === "/token" ? exchangeToken(request, response) : response.writeHead(500).end(),
    ),
    startTickets(),
    startWiki(),
    serveLoopback(() => new Promise(() => {})),
  ]);
  writeFileSync(join(vault, "keys.json"), JSON.stringify({ keys: [await exportJWK(keys.publicKey)] }));
  const issuers = [
    {
      issuer,
      audience: ["octroi", urlOf("wiki"), urlOf("tickets")],
      client_id: "desktop",
      jwks_file: join(vault, "keys.json"),
    },
    { issuer: downIssuer, audience: "octroi", jwks_url: `${provider.url}/keys` },
  ];
  const tools = Object.fromEntries(["whoami", "echo", "query"].map((name) => [name, entry("open")]));
  const names = ["tickets", "wiki", "warehouse", "scripted", "stuck", "entra"];
  const servers = Object.fromEntries(names.map((name) => [name, { owner: "platform", tools }]));
  const bundle = packBundle({
    servers,
    grants: [{ id: "open", roles: ["analyst"], capabilities: ["open"] }],
  });
  service = await startService({ bundle, config: { identity: { issuers } } });

  const warehouse = await createDatabase();
  for (const user of [ana, ben]) {
    const password = randomUUID();
    await sql(warehouse, `CREATE ROLE ${user} LOGIN PASSWORD '${password}'`);
    store(
      "warehouse",
      user,
      issue(user, Object.assign(new URL(warehouse), { username: user, password }).href),
    );
    for (const server of ["wiki", "scripted"]) store(server, user, issue(user));
  }
  const command = ["sh", "-c", 'cat "$OCTROI_SERVER-$OCTROI_SUBJECT"'];
  const exchange = {
    token_url: `${provider.url}/token`,
    client_id: "proxy",
    client_secret: "${CLIENT_SECRET}",
    audience: "tickets",
  };
  const config = {
    listen: "127.0.0.1:0",
    public_url: "https://mcp.example.com",
    issuers: [issuer],
    audience: "octroi",
    servers: {
      tickets: {
        url: tickets.url,
        headers: { Authorization: "Bearer shared" },
        scopes: ["tickets"],
        credential: { exchange },
      },
      wiki: { url: wiki.url, credential: { command, header: "X-API-Key" } },
      warehouse: {
        command: ["sh", "-c", 'exec "$@" "$WAREHOUSE_URL"', "sh", ...officialServer("postgres")],
        credential: { command, variable: "WAREHOUSE_URL" },
      },
      scripted: {
        command: ["sh", "-c", 'echo "starting with $KEY" >&2; exec "$@"', "sh", ...SCRIPTED],
        env: { TEAM: "data" },
        credential: { command, variable: "KEY", lifetime: "100ms" },
      },
      stuck: { url: stuck.url },
      entra: {
        url: tickets.url,
        credential: {
          exchange: {
            ...exchange,
            audience: undefined,
            on_behalf_of: true,
            scope: "api://tickets/.default",
            client_auth: "post",
          },
        },
      },
    },
  };
  writeFileSync(join(vault, "proxy.yaml"), JSON.stringify(config));
  const env = { CLIENT_SECRET: clientSecret, PATH: process.env.PATH };
  proxy = startProxy(service, ["--config", join(vault, "proxy.yaml")], env);
  origin = new URL(await proxy.url()).origin;
});

afterAll(async () => {
  await Promise.all([...clients.map((client) => client.close()), proxy.stop()]);
  for (const server of [provider, tickets, wiki, stuck]) server.close();
  await service.stop();
});

test("two users reach three servers as themselves, while a fourth hangs and across a restart of one", async () => {
  connect("stuck", tokenFor(ana)).catch(() => {});
  await eventually(() => expect(stuck.requests).toHaveLength(1));
  const tokens = await Promise.all([tokenFor(ana), tokenFor(ben)]);
  const users = await Promise.all(
    tokens.map((token) =>
      Promise.all(["tickets", "wiki", "warehouse"].map((server) => connect(server, token))),
    ),
  );
  const seenAs = async ([tickets, wiki, warehouse]) => [
    await tickets("whoami"),
    await wiki("whoami"),
    JSON.parse(await warehouse("query", { sql: "SELECT current_user" }))[0].current_user,
  ];
  const themselves = [ana, ben].map((user) => [user, user, user]);
  expect(await Promise.all(users.map(seenAs))).toEqual(themselves);

  tickets.close();
  await expect(users[0][0]("whoami")).rejects.toThrow("Nothing was run");
  tickets = await startTickets(tickets.port);
  expect(await Promise.all(users.map(seenAs))).toEqual(themselves);

  const asked = {
    grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
    subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
    audience: "tickets",
    login: `Basic ${btoa(`proxy:${clientSecret}`)}`,
  };
  expect(exchanges).toMatchObject([asked, asked]);
  for (const token of tokens)
    expect(JSON.stringify([tickets.seen, wiki.requests, stuck.requests])).not.toContain(token);
  stuck.close();
});

test("Entra ID is asked on behalf of the user", async () => {
  const token = await tokenFor(ben);
  expect(await (await connect("entra", token))("whoami")).toBe(ben);
  expect(exchanges.at(-1)).toEqual({
    grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
    requested_token_use: "on_behalf_of",
    assertion: token,
    scope: "api://tickets/.default",
    client_id: "proxy",
    client_secret: clientSecret,
  });
});

test("a credential is fetched again once it has expired", async () => {
  const call = await connect("tickets", tokenFor(ana, { lifetime: 0 }));
  const before = exchanges.length;
  expect(await call("whoami")).toBe(ana);
  expect(exchanges.length).toBeGreaterThan(before);
});

test("a user who can't get a credential is denied, and the shared one is not used", async () => {
  const refused = await tokenFor(ben, { refuse: true });
  await expect(connect("tickets", refused)).rejects.toThrow("no_credential");
  await expect(connect("wiki", tokenFor("stranger"))).rejects.toThrow("no_credential");
  await expect(connect("scripted", tokenFor("stranger"))).rejects.toThrow("no_credential");
  expect(tickets.seen.map(({ authorization }) => authorization)).not.toContain("Bearer shared");
  await eventually(() => expect(proxy.log.join()).toMatch(/400 invalid_grant.*ended with code 1/));
  expect(proxy.log.join()).not.toContain(refused);
});

test("a command gets only its own variables, and starts again after an exit or with a new credential", async () => {
  const call = await connect("scripted", tokenFor(ana));
  const report = async () => JSON.parse(await call("echo"));
  const first = await report();
  expect(first.variables).toEqual(expect.arrayContaining(["KEY", "TEAM", "PATH"]));
  expect(first.variables.join()).not.toMatch(/CLIENT_SECRET|OCTROI/);
  await expect(call("echo", { exit: 3 })).rejects.toThrow(/exited.*may have taken effect/);
  const { pid } = await report();
  expect([pid === first.pid, (await report()).pid]).toEqual([false, pid]);
  store("scripted", ana, JSON.stringify({ access_token: issue(ana), expires_in: 600 }));
  await eventually(async () => expect((await report()).pid).not.toBe(pid));
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"));
});

test("a credential that a server echoes reaches no model, log or record", async () => {
  expect(await (await connect("tickets", tokenFor(ana)))("echo")).toBe("I was given [credential]");
  await eventually(() => expect(proxy.log).toContain("starting with [credential]"));
  const record = (await service.cli(["audit", "export"])).stdout;
  expect(record).toContain("whoami");
  const written = [record, ...proxy.log, ...service.output].join();
  expect([...owners.keys(), clientSecret].filter((secret) => written.includes(secret))).toEqual([]);
});

test("each server has its own metadata", async () => {
  const path = "/.well-known/oauth-protected-resource/tickets/mcp";
  const { status, headers } = await probe("/tickets/mcp", "mcp.example.com");
  expect([status, headers["www-authenticate"]]).toEqual([
    401,
    expect.stringContaining(`"https://mcp.example.com${path}"`),
  ]);
  const metadataAt = async (path) => JSON.parse((await probe(path, "mcp.example.com")).body);
  expect(await metadataAt(path)).toMatchObject({
    resource: "https://mcp.example.com/tickets/mcp",
    scopes_supported: ["tickets"],
  });
  expect(await metadataAt(path.replace("tickets", "wiki"))).toEqual({
    resource: "https://mcp.example.com/wiki/mcp",
    authorization_servers: [issuer],
    bearer_methods_supported: ["header"],
  });
  expect((await probe("/other/mcp", "mcp.example.com")).status).toBe(404);
});

test.each([
  ["for this server's URL is taken", { aud: ["octroi", urlOf("tickets"), urlOf("wiki")] }, 405],
  ["for another server's URL is refused", { aud: urlOf("tickets") }, 401],
  ["for another server's URL and a shared audience is refused", { aud: ["octroi", urlOf("tickets")] }, 401],
  ["for another proxy's URL is refused", { aud: ["octroi", "https://other.example.com/wiki/mcp"] }, 401],
  ["of a listed client, with no aud, is taken", { aud: undefined, client_id: "desktop" }, 405],
  ["of another client, with no aud, is refused", { aud: undefined, client_id: "other" }, 401],
  ["whose issuer's keys can't be fetched is not called bad", { iss: downIssuer }, 503],
])("a token %s", async (_, claims, status) => {
  const authorization = `Bearer ${await tokenFor(ana, claims)}`;
  expect((await probe("/wiki/mcp", "mcp.example.com", { authorization })).status).toBe(status);
});

test("probes and metrics answer by IP address, on connections that outlast a balancer's", async () => {
  const [alive, ready, metrics] = await Promise.all(
    ["/healthz", "/readyz", "/metrics"].map((path) => probe(path)),
  );
  expect([alive.status, ready.status, alive.headers["keep-alive"]]).toEqual([200, 200, "timeout=620"]);
  expect(metrics.body).toContain('octroi_proxy_sessions{server="warehouse"} 2');
  expect(metrics.body).toContain('octroi_proxy_requests_in_flight{server="warehouse"} 0');
  expect(metrics.body).toContain('octroi_proxy_responses_total{server="wiki",status="503"} 1');
  expect(metrics.body).toMatch(
    /^octroi_proxy_upstream_failures_total\{server="tickets",kind="refused"\} [1-9]/m,
  );
  expect((await probe("/metrics", "mcp.example.com")).status).toBe(403);
});

test("on SIGTERM the calls in flight finish, and new ones are turned away", async () => {
  const call = await connect("scripted", tokenFor(ben));
  const slow = call("echo", { say: "finished", sleep: 2000, log: "the slow call runs" });
  await eventually(() => expect(proxy.log).toContain("the slow call runs"));
  const stopped = proxy.stop();
  await eventually(async () => expect((await probe("/readyz")).status).toBe(503));
  await expect(call("echo")).rejects.toThrow("shutting down");
  expect([await slow, await stopped]).toEqual(["finished", 0]);
});
