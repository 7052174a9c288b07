// The proxy as an HTTP client.
import { Readable } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { listUpstreamTools } from "../../clients/proxy/list-tools.js";
import { serveLoopback } from "../client/loopback.js";
import { canary, deferred, deskSettings, text, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";
import { AS_ANALYST, proxyCommand, startProxy } from "./run.js";

const info = { name: "test", version: "1" };
const flagsFor = ({ url }) => ["--server", "desk", ...AS_ANALYST, "--upstream", url];
let service;

beforeAll(async () => (service = await startService({ bundle: packBundle(deskSettings()) })));
afterAll(() => service.stop());

describe("a server with sessions", () => {
  const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
  const stream = (response) => response.setHeader("content-type", "text/event-stream");
  let upstream, proxy, interrupted, held;

  function serve({ method: verb, headers }, { id, method, params } = {}, response) {
    if (headers["last-event-id"])
      return void stream(response).end(event({ id: interrupted, result: text("resumed") }));
    if (method === "notifications/progress") return void (held = response);
    if (id === undefined) return void response.writeHead(verb === "GET" ? 405 : 202).end();
    if (method === "initialize") {
      response.setHeader("mcp-session-id", "s-1");
      return { jsonrpc: "2.0", id, result: { protocolVersion: "2025-06-18" } };
    }
    if (method === "tools/list") {
      const log = event({ method: "notifications/message", params: { level: "info", data: canary } });
      return void stream(response).end(
        log + event({ id, result: { tools: [{ name: "shutdown" }, { name: "echo" }] } }),
      );
    }
    interrupted = id;
    const { then, status } = params.arguments;
    if (status) response.writeHead(status, { location: "http://127.0.0.1:1/" }).end(canary);
    else if (then === "cut") response.destroy();
    else stream(response).end(then === "resume" ? "id: 1\nretry: 10\ndata:\n\n" : "");
  }

  beforeAll(async () => {
    upstream = await serveLoopback(serve);
    proxy = startProxy(service, [...flagsFor(upstream), "--header", "X-Team: data"], {
      OCTROI_UPSTREAM_TOKEN: "the-server's",
    });
    await proxy.request("initialize", {});
    proxy.write('{"jsonrpc":"2.0","method":"notifications/initialized"}');
  });
  afterAll(() => upstream.close());

  test("a list is filtered though a notification comes ahead of it on the stream", async () => {
    expect((await proxy.request("tools/list")).result.tools).toEqual([{ name: "echo" }]);
    expect(proxy.lines.at(-2)).toContain("notifications/message");
  });

  test("an interrupted stream is resumed", async () => {
    expect(textOf((await proxy.call("echo", { then: "resume" })).result)).toBe("resumed");
  });

  test("an allowed call doesn't wait behind a notification that the server is slow to take", async () => {
    proxy.write('{"jsonrpc":"2.0","method":"notifications/progress"}');
    await eventually(() => expect(held).toBeDefined());
    await proxy.call("echo", { then: "resume" });
    expect(held.destroyed).toBe(false);
    held.writeHead(202).end();
  });

  test("a second `initialized` opens no second stream", async () => {
    const isListening = ({ method, headers }) => method === "GET" && !headers["last-event-id"];
    proxy.write('{"jsonrpc":"2.0","method":"notifications/initialized"}');
    await proxy.call("echo", { then: "resume" });
    expect(upstream.requests.filter(isListening)).toHaveLength(1);
  });

  test.each([
    [{ then: "cut" }, "connection to the server failed"],
    [{ then: "end" }, "without a reply"],
    [{ status: 500 }, "status 500"],
    [{ status: 307 }, "status 307"],
  ])("%j is an error, not a hang", async (args, cause) => {
    expect((await proxy.call("echo", args)).error.message).toContain(cause);
  });

  test("every request had the proxy's credentials and the session, which is ended at exit", async () => {
    await proxy.stop();
    const session = { "mcp-session-id": "s-1", "mcp-protocol-version": "2025-06-18" };
    for (const { path, headers } of upstream.requests.slice(1)) {
      expect({ path, ...headers }).toMatchObject({
        path: "/",
        authorization: "Bearer the-server's",
        "x-team": "data",
        ...session,
      });
    }
    expect(upstream.requests.at(-1).method).toBe("DELETE");
    expect(proxy.lines.join()).not.toContain(canary);
  });
});

describe("a server of revision 2026-07-28 only", () => {
  const hanging = [];
  const path = { type: "string", "x-mcp-header": "Path" };
  const handler = createMcpHandler(
    () => {
      const server = new McpServer(info);
      server.registerTool(
        "read_file",
        { inputSchema: fromJsonSchema({ type: "object", properties: { path } }) },
        (args) => text(args.path),
      );
      server.registerTool("echo", {}, ({ mcpReq }) => new Promise(() => hanging.push(mcpReq.signal)));
      server.registerTool("shutdown", {}, () => text("down"));
      return server;
    },
    { legacy: "reject" },
  );
  let upstream, listening;

  beforeAll(async () => {
    upstream = await serveLoopback(async ({ method, headers }, body, response) => {
      const left = new AbortController();
      response.on("close", () => left.abort());
      const answer = await handler.fetch(
        new Request(upstream.url, { method, headers, body: JSON.stringify(body), signal: left.signal }),
      );
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      Readable.from(answer.body ?? []).pipe(response);
    });
    listening = startProxy(service, [...flagsFor(upstream), "--listen", "127.0.0.1:0"]);
  });
  afterAll(() => Promise.all([listening.stop(), handler.close(), upstream.close()]));

  test("is listed by listUpstreamTools", async () => {
    expect((await listUpstreamTools(upstream)).map(({ name }) => name)).toEqual([
      "read_file",
      "echo",
      "shutdown",
    ]);
  });

  test.each([
    ["stdio", async () => new StdioClientTransport(proxyCommand(service, flagsFor(upstream)))],
    ["HTTP", async () => new StreamableHTTPClientTransport(new URL(await listening.url()))],
  ])("serves the official client over %s: headers, a subscription and a cancel", async (_, transport) => {
    const client = new Client(info, { versionNegotiation: { mode: "auto" } });
    await client.connect(await transport());
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read_file", "echo"]);
    expect(textOf(await client.callTool({ name: "read_file", arguments: { path: "x/../é.txt" } }))).toBe(
      "/srv/reports/é.txt",
    );
    expect((await client.callTool({ name: "shutdown" })).isError).toBe(true);

    const changed = deferred();
    client.setNotificationHandler("notifications/tools/list_changed", changed.resolve);
    await client.listen({ toolsListChanged: true });
    handler.notify.toolsChanged();
    await changed.promise;

    const cancel = new AbortController();
    const cancelled = client.callTool({ name: "echo" }, { signal: cancel.signal }).catch(() => {});
    await eventually(() => expect(hanging).toHaveLength(1));
    cancel.abort();
    await cancelled;
    await eventually(() => expect(hanging[0].aborted).toBe(true));
    hanging.length = 0;
    await client.close();
  });
});
