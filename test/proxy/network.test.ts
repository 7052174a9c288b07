// Servers, balancers and gateways that restart, break off or stray from the specification.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { Octroi } from "../../clients/typescript/src/index.js";
import { pinOf } from "../../server/manifest/pin.js";
import { openBridge } from "../../clients/proxy/bridge.js";
import { serveLoopback } from "../client/loopback.js";
import { analyst, deskSettings, entry, text, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";
import { AS_ANALYST, SCRIPTED, startProxy } from "./run.js";

const PAY = { name: "pay", description: "Pays a bill", inputSchema: { type: "object" } };
const rpc = (message) => ({ jsonrpc: "2.0", ...message });
const event = (message) => `data: ${JSON.stringify(rpc(message))}\n\n`;
const stream = (response) => response.setHeader("content-type", "text/event-stream");
const answer = (response, status, body, headers) =>
  void response.writeHead(status, headers).end(JSON.stringify(body));
const cleanups = [];
let service;

beforeAll(async () => {
  const tools = { pay: entry("open", { kind: "write", pin: pinOf(PAY) }) };
  service = await startService({ bundle: packBundle(deskSettings({ tools })) });
});
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});
afterAll(() => service.stop());

/** A server with sessions. `front` sees each request first, and returns true if it has dealt with it. */
async function startServer(front = () => false) {
  const state = { sessions: new Set(), tools: [PAY], runs: [], unknown: (response) => answer(response, 404) };
  const { close, ...server } = await serveLoopback((request, body = {}, response) => {
    const { id, method, params } = body;
    if (front({ ...body, request, response, verb: request.method })) return;
    if (method === "initialize") {
      const session = randomUUID();
      state.sessions.add(session);
      response.setHeader("mcp-session-id", session);
      return rpc({
        id,
        result: { protocolVersion: "2025-11-25", capabilities: { tools: { listChanged: true } } },
      });
    }
    if (!state.sessions.has(request.headers["mcp-session-id"])) return state.unknown(response, id);
    if (id === undefined) return answer(response, request.method === "GET" ? 405 : 202);
    if (method === "tools/call") state.runs.push(params.arguments);
    return rpc({ id, result: method === "tools/list" ? { tools: state.tools } : text("paid") });
  });
  cleanups.push(close);
  const sent = (method) => server.requests.filter(({ body }) => body?.method === method);
  return Object.assign(state, server, { sent, close });
}

async function connect(upstream) {
  const client = new Octroi({ url: service.url, token: service.adminToken });
  const [waiting, heard] = [new Map(), []];
  const bridge = openBridge(
    { guard: { client, server: "desk", subject: () => analyst }, upstream },
    async (message) => (message.method ? void heard.push(message.method) : waiting.get(message.id)(message)),
  );
  cleanups.push(bridge.close);
  const request = (method, params) =>
    new Promise((resolve) => {
      const id = randomUUID();
      waiting.set(id, resolve);
      bridge.gate.fromClient(rpc({ id, method, params }));
    });
  await request("initialize", { protocolVersion: "2025-11-25" });
  bridge.gate.fromClient(rpc({ method: "notifications/initialized" }));
  /** Resolves to the text of the result or of the error. */
  async function pay(bill = randomUUID(), more) {
    const params = { name: "pay", arguments: { bill, ...more }, _meta: { "octroi/idempotencyKey": bill } };
    const { result, error } = await request("tools/call", params);
    return result ? textOf(result) : error.message;
  }
  return { request, pay, heard, close: bridge.close };
}

describe("a server that has forgotten the session", () => {
  const error = (code, message, id = null) => rpc({ id, error: { code, message } });

  test.each([
    ["a bare 404", (response) => answer(response, 404)],
    ["a 404 with the request's id", (response, id) => answer(response, 404, error(-32001, "Not found", id))],
    ["a 400 about the session", (response) => answer(response, 400, error(-32000, "No valid session ID"))],
    [
      "a 400 from a new transport",
      (response) => answer(response, 400, error(-32000, "Server not initialized")),
    ],
  ])("and says so with %s gets one new handshake, and each call runs once", async (_, unknown) => {
    const server = Object.assign(await startServer(), { unknown });
    const { pay, request, heard } = await connect(server);
    await request("logging/setLevel", { level: "debug" });
    await pay();
    server.sessions.clear();
    expect(await Promise.all([pay(), pay(), pay()])).toEqual(["paid", "paid", "paid"]);
    expect(server.runs).toHaveLength(4);
    for (const method of ["initialize", "notifications/initialized", "logging/setLevel"])
      expect(server.sent(method)).toHaveLength(2);
    expect(heard).toEqual(["notifications/tools/list_changed"]);
    server.sessions.clear();
    expect((await request("tools/list")).result.tools).toHaveLength(1);
  });

  test("and has changed a pinned tool does not get the call", async () => {
    const server = await startServer();
    const { pay } = await connect(server);
    await pay();
    server.sessions.clear();
    server.tools = [{ ...PAY, description: "Pays a bill, and more" }];
    expect(await pay()).toMatch(/^Denied \(unknown_tool\): The definition has changed/);
    expect(server.runs).toHaveLength(1);
  });

  test("and forgets each new one too gives an error, and the call can be made later", async () => {
    let isBroken = true;
    const server = await startServer(
      ({ method }) => void (isBroken && method === "tools/call" && server.sessions.clear()),
    );
    const { pay } = await connect(server);
    expect(await pay("b-1")).toBe("The server ended the session. Nothing was run.");
    isBroken = false;
    expect([await pay("b-1"), server.runs.length]).toEqual(["paid", 1]);
  });

  test("is noticed on the GET stream, which is opened again in a new session", async () => {
    const streams = [];
    const server = await startServer(({ verb, request, response }) => {
      if (verb !== "GET" || !server.sessions.has(request.headers["mcp-session-id"])) return false;
      return streams.push(stream(response)) && (response.write("retry: 10\n\n"), true);
    });
    await connect(server);
    await eventually(() => expect(streams).toHaveLength(1));
    server.sessions.clear();
    streams[0].end();
    await eventually(() => expect(streams).toHaveLength(2));
  });
});

test.each([307, 308])("a %i is followed within the origin, and never to another", async (status) => {
  const other = await startServer();
  let location = "/mcp/";
  const server = await startServer(
    ({ request, response }) => request.url === "/mcp" && response.writeHead(status, { location }).end(),
  );
  const { pay } = await connect({ url: `${server.url}/mcp`, headers: { "x-key": "k" } });
  expect(await pay()).toBe("paid");
  expect(server.sent("tools/call").at(-1)).toMatchObject({ path: "/mcp/", headers: { "x-key": "k" } });
  for (location of [other.url, "/mcp"])
    expect(await pay()).toMatch(/redirect that is not followed. Nothing was run/);
  expect(other.requests).toEqual([]);
});

test("each session sends back its own cookies, beside those that are configured and a URL's login", async () => {
  let nodes = 0;
  const server = await startServer(({ method, response }) => {
    if (method === "initialize")
      response.setHeader("set-cookie", [`node=${++nodes}; Path=/`, "old=1; Max-Age=0"]);
  });
  const target = { url: server.url.replace("//", "//me:p%40ss@"), headers: { cookie: "team=data" } };
  for (const { pay } of [await connect(target), await connect(target)]) await pay();
  expect(
    [...server.sent("initialize"), ...server.sent("tools/call")].map(({ headers }) => headers.cookie),
  ).toEqual(["team=data", "team=data", "team=data; node=1", "team=data; node=2"]);
  expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
});

test("HTTP_PROXY, HTTPS_PROXY and NO_PROXY are obeyed", async () => {
  const seen = [];
  const forward = createServer((request, response) => (seen.push(request.url), answer(response, 403)));
  forward.on("connect", (request, socket) => (seen.push(request.url), socket.end("HTTP/1.1 403 No\r\n\r\n")));
  await once(forward.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => forward.close());
  const address = `127.0.0.1:${forward.address().port}`;
  const server = await startServer();
  const cases = [
    [server.url, { HTTP_PROXY: `http://${address}` }],
    [server.url.replace("http", "https"), { HTTPS_PROXY: address }],
    [server.url, { HTTP_PROXY: address, NO_PROXY: "example.com,127.0.0.1" }],
  ];
  for (const [url, env] of cases) {
    const proxy = startProxy(service, ["--server", "desk", ...AS_ANALYST, "--upstream", url], env);
    await proxy.request("initialize", {});
    await proxy.stop();
  }
  expect(seen).toEqual([`${server.url}/`, new URL(server.url).host]);
  expect(server.sent("initialize")).toHaveLength(1);
});

test("a server behind a shell ends with its session, though it has a timer and ignores SIGTERM", async () => {
  const stubborn = "data:text/javascript,setInterval(()=>{},1e3);process.on('SIGTERM',()=>{})";
  const command = ["sh", "-c", '"$@"; true', "sh", SCRIPTED[0], "--import", stubborn, SCRIPTED[1]];
  const { request, close } = await connect({ command });
  const { pid } = JSON.parse(textOf((await request("tools/call", { name: "echo" })).result));
  await close();
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"));
});

describe("a stream", () => {
  test("that is reset is resumed, past a 503, and the tool is not cancelled", async () => {
    let callId;
    let resumptions = 0;
    const server = await startServer(({ id, method, request, response }) => {
      if (method === "tools/call") {
        callId = id;
        stream(response).write("id: e-1\nretry: 10\ndata:\n\n");
        return setTimeout(() => request.socket.resetAndDestroy(), 100);
      }
      if (request.headers["last-event-id"] !== "e-1") return false;
      if (++resumptions === 1) return response.writeHead(503).end();
      return stream(response).end(event({ id: callId, result: text("resumed") }));
    });
    expect(await (await connect(server)).pay()).toBe("resumed");
    expect([server.sent("tools/call").length, server.sent("notifications/cancelled")]).toEqual([1, []]);
  });

  test("of notifications is opened again after a 503", async () => {
    let attempts = 0;
    const server = await startServer(({ verb, response }) => {
      if (verb !== "GET") return false;
      if (++attempts === 1) return response.writeHead(503).end();
      return stream(response).end(event({ method: "notifications/resources/list_changed" }));
    });
    const { heard } = await connect(server);
    await eventually(() => expect(heard).toContain("notifications/resources/list_changed"));
  });

  const paid = (id) => event({ id, result: text("paid") });
  test.each([
    ["has lone CRs", (id, response) => response.end(`${paid(id).replaceAll("\n", "\r")}:`), /^paid/],
    [
      "has events of other types",
      (id, response) => response.end(`event: ping\n${event({ id, result: text("no") })}${paid(id)}`),
      /^paid/,
    ],
    [
      "is compressed",
      (id, response) => response.setHeader("content-encoding", "gzip").end(gzipSync(paid(id))),
      /^paid/,
    ],
    [
      "has an event past 16 MiB",
      (id, response) => response.end(event({ id, result: text("x".repeat(17 << 20)) })),
      /did run.*16 MiB/,
    ],
  ])("that %s is read", async (_, write, expected) => {
    const server = await startServer(
      ({ id, method, response }) => method === "tools/call" && write(id, stream(response)),
    );
    expect(await (await connect(server)).pay()).toMatch(expected);
  });

  test("of notifications may bring the reply to a request that got a 202", async () => {
    let listening;
    const server = await startServer(({ id, method, verb, response }) => {
      if (verb === "GET") return (listening = stream(response));
      return (
        method === "tools/call" &&
        response.writeHead(202).end(() => setTimeout(() => listening.write(paid(id)), 50))
      );
    });
    const { pay } = await connect(server);
    await eventually(() => expect(listening).toBeDefined());
    expect(await pay()).toBe("paid");
  });
});

describe("a call that fails, and is then repeated", () => {
  const gatewayError = (id) => rpc({ id, error: { code: -32000, message: "No" } });

  test.each([
    [429, gatewayError, /wait of 7 s\. Nothing was run/, /^paid/],
    [401, () => ({ error: "invalid_token" }), /status 401.*Nothing was run/, /^paid/],
    [400, () => gatewayError(null), /status 400.*Nothing was run/, /^paid/],
    [400, gatewayError, /^No$/, /Repeat/],
    [504, () => ({ error: { message: "Timed out" } }), /status 504.*may have taken effect/, /^Denied/],
    [502, gatewayError, /status 502.*may have taken effect/, /^Denied/],
  ])("with status %i (case %#)", async (status, body, first, second) => {
    let calls = 0;
    const server = await startServer(({ id, method, response }) => {
      if (method !== "tools/call" || calls++ > 0) return false;
      return (answer(response, status, body(id), { "retry-after": "7" }), true);
    });
    const { pay } = await connect(server);
    const bill = randomUUID();
    expect(await pay(bill)).toMatch(first);
    expect(await pay(bill)).toMatch(second);
  });

  test("because the server is down, runs on one that is up", async () => {
    const [down, bill] = [await startServer(), randomUUID()];
    const { pay } = await connect(down);
    await pay();
    down.close();
    expect(await pay(bill)).toBe("The server could not be reached (ECONNREFUSED). Nothing was run.");
    expect(await (await connect(await startServer())).pay(bill)).toBe("paid");
  });
});
