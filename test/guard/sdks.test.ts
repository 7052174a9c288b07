// guard() on the official SDKs' servers, driven by their clients.
import { Client as Client2, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types1 from "@modelcontextprotocol/sdk/types.js";
import * as sdk2 from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { guard } from "../../clients/typescript/src/index.js";
import { serveLoopback } from "../client/loopback.js";
import { openDesk } from "./desk.js";
import { analyst, canary, deferred, text, textOf } from "./policy.js";

const info = { name: "test", version: "1" };
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const NAMES = ["read_file", "echo", "shutdown"];
const { service, client: octroi } = await openDesk();
const options = { client: octroi, server: "desk", subject: () => analyst };

const person = { salary: 81000, email: `${canary}@example.com` };
const outputSchema = z.object({ salary: z.number(), email: z.email() });
const runs = [];

/** The same tool on either major, whose handlers get their context in different shapes. */
async function run(name, args, context) {
  const { _meta, notify = context.sendNotification } = context.mcpReq ?? context;
  runs.push({ name, args, caller: _meta["octroi/caller"] });
  const { progressToken } = _meta;
  if (progressToken !== undefined) {
    await notify({
      method: "notifications/progress",
      params: { progressToken, progress: 1, message: canary },
    });
  }
  return { ...text(JSON.stringify(person)), structuredContent: person };
}

function highLevel(McpServer) {
  const server = guard(new McpServer(info), options);
  const schemas = { inputSchema: z.looseObject({}), outputSchema };
  for (const name of NAMES) server.registerTool(name, schemas, (args, context) => run(name, args, context));
  return server;
}

function lowLevel(Server, list, call) {
  const server = new Server(info, { capabilities: { tools: {} } });
  const schemas = { inputSchema: { type: "object" }, outputSchema: z.toJSONSchema(outputSchema) };
  server.setRequestHandler(list, () => ({ tools: NAMES.map((name) => ({ name, ...schemas })) }));
  server.setRequestHandler(call, ({ params }, context) => run(params.name, params.arguments, context));
  return guard(server, options);
}

async function connect(client, transport) {
  await client.connect(transport);
  return client;
}

async function inMemory(client, serve) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await serve(far);
  return connect(client, near);
}

/** A new server for each request, as the SDK's HTTP entry makes them. */
function perRequest(client, factory) {
  const handler = sdk2.createMcpHandler(factory);
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  return connect(client, new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }));
}

async function overHttp(client, server) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "s-1" });
  await server.connect(transport);
  const { url, close } = await serveLoopback(
    async (request, body, response) => void (await transport.handleRequest(request, response, body)),
  );
  client.onclose = close;
  return connect(client, new StreamableHTTPClientTransport(new URL(url)));
}

const high2 = () => highLevel(sdk2.McpServer);
const low2 = () => lowLevel(sdk2.Server, "tools/list", "tools/call");
const low1 = () => lowLevel(Server1, types1.ListToolsRequestSchema, types1.CallToolRequestSchema);

describe.each([
  ["1.x high-level", () => inMemory(new Client1(info), (far) => highLevel(McpServer1).connect(far))],
  ["1.x low-level, HTTP", () => overHttp(new Client2(info), low1())],
  ["2.x high-level", () => inMemory(new Client1(info), (far) => high2().connect(far))],
  ["2.x low-level, per request", () => perRequest(new Client2(info), low2)],
  ["2.x high-level, per request, 2026", () => perRequest(new Client2(info, MODERN), high2)],
  [
    "2.x low-level, stdio, 2026",
    () => inMemory(new Client2(info, MODERN), (transport) => serveStdio(low2, { transport })),
  ],
])("%s", (_, open) => {
  let client;
  beforeAll(async () => (client = await open()));
  beforeEach(() => (runs.length = 0));
  afterAll(() => client.close());

  test("the tool gets the decided arguments and its caller", async () => {
    await client.callTool({ name: "read_file", arguments: { path: "a/../q3.txt" } });
    const caller = { subject: "u-17", tenant: "acme", decisionId: expect.any(String) };
    expect(runs).toEqual([{ name: "read_file", args: { path: "/srv/reports/q3.txt" }, caller }]);
    const { request, outcome } = await service.record(runs[0].caller.decisionId);
    expect(request.action.pin).toMatch(/^sha256:(?!0+$)/);
    expect(outcome.status).toBe("ok");
  });

  test("a hidden tool is not listed and does not run", async () => {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read_file", "echo"]);
    const denial = await client.callTool({ name: "shutdown", arguments: {} });
    expect([denial.isError, textOf(denial), runs]).toEqual([true, expect.stringContaining("no_grant"), []]);
  });

  test("progress and results are masked, and still fit the listed output schema", async () => {
    await client.listTools();
    const progress = [];
    const settings = { onprogress: (update) => progress.push(update) };
    const result = await client.callTool(
      { name: "echo", arguments: {} },
      ...(client instanceof Client1 ? [undefined] : []),
      settings,
    );
    expect(Object.keys(result.structuredContent)).toEqual(["salary", "email"]);
    expect(progress).toHaveLength(1);
    expect(JSON.stringify([result, progress])).not.toMatch(new RegExp(`81000|${canary}`));
  });
});

test.each(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])(
  "revision %s is guarded",
  async (protocolVersion) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await highLevel(McpServer1).connect(far);
    const ask = (method, params) =>
      new Promise((resolve) => {
        near.onmessage = ({ result }) => resolve(result);
        near.send({ jsonrpc: "2.0", id: 1, method, params });
      });
    expect(await ask("initialize", { protocolVersion, capabilities: {}, clientInfo: info })).toMatchObject({
      protocolVersion,
    });
    expect((await ask("tools/call", { name: "echo", arguments: {} })).isError).toBeUndefined();
    expect((await ask("tools/call", { name: "shutdown", arguments: {} })).isError).toBe(true);
  },
);

test("an old revision's batch is decided call by call, on its body and not its headers", async () => {
  runs.length = 0;
  const call = (id, name) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: {} } });
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-name": "echo",
  };
  const body = JSON.stringify([call(1, "shutdown"), call(2, "echo")]);
  const response = await sdk2
    .createMcpHandler(high2)
    .fetch(new Request("http://localhost/mcp", { method: "POST", headers, body }));
  expect(await response.text()).toContain("Denied (no_grant)");
  expect(runs.map(({ name }) => name)).toEqual(["echo"]);
});

test("a server that is already connected is refused, since it would stay unguarded", async () => {
  const server = new McpServer1(info);
  await server.connect(InMemoryTransport.createLinkedPair()[0]);
  expect(() => guard(server, options)).toThrow("before the server connects");
});

test("a cache hint does not let a second read skip the guard", async () => {
  let reads = 0;
  const client = await perRequest(new Client2(info, MODERN), () => {
    const server = new sdk2.Server(info, { capabilities: { resources: {} } });
    server.setRequestHandler("resources/read", ({ params: { uri } }) => ({
      contents: [{ uri, text: `${++reads}` }],
      ttlMs: 60_000,
    }));
    return guard(server, options);
  });
  await client.readResource({ uri: "note://open/1" });
  expect((await client.readResource({ uri: "note://open/1" })).contents[0].text).toBe("2");
  await client.close();
});

test("a subscription, which the SDK answers by itself, carries a screened update", async () => {
  let server;
  const factory = () =>
    (server = guard(new sdk2.Server(info, { capabilities: { resources: { subscribe: true } } }), options));
  const client = await inMemory(new Client2(info, MODERN), (transport) => serveStdio(factory, { transport }));
  const update = deferred();
  client.setNotificationHandler("notifications/resources/updated", update.resolve);
  await client.listen({ resourceSubscriptions: ["note://open/1"] });
  await server.sendResourceUpdated({ uri: "note://open/1", _meta: { note: canary } });
  expect((await update.promise).params).toMatchObject({
    uri: "note://open/1",
    _meta: { note: expect.not.stringContaining(canary) },
  });
  await client.close();
});

test("a call of several round trips is one decision, completed by its final result", async () => {
  const rounds = [];
  const requestedSchema = { type: "object", properties: { sure: { type: "boolean" } } };
  const asking = new Client2(info, { ...MODERN, capabilities: { elicitation: { form: {} } } });
  asking.setRequestHandler("elicitation/create", ({ params }) => {
    expect(params.message).not.toContain(canary);
    return { action: "accept", content: { sure: true } };
  });
  const client = await perRequest(asking, () => {
    const server = new sdk2.McpServer(info);
    server.registerTool("erase", {}, ({ mcpReq }) => {
      rounds.push([mcpReq._meta["octroi/caller"].decisionId, mcpReq.requestState()]);
      if (rounds.length === 3) return text("erased");
      const inputRequests = {
        sure: sdk2.inputRequired.elicit({ message: `Erase ${canary}?`, requestedSchema }),
      };
      return sdk2.inputRequired({
        inputRequests,
        requestState: rounds.length === 1 ? undefined : "asked twice",
      });
    });
    return guard(server, options);
  });
  expect(textOf(await client.callTool({ name: "erase", _meta: { "octroi/idempotencyKey": "rounds" } }))).toBe(
    "erased",
  );
  const [[id]] = rounds;
  expect(rounds).toEqual([
    [id, undefined],
    [id, undefined],
    [id, "asked twice"],
  ]);
  expect((await service.record(id)).outcome.result).toMatchObject(text("erased"));
  await client.close();
});

test("a call that becomes a task is one decision, and its result is screened each time", async () => {
  const taskStore = new InMemoryTaskStore();
  const capabilities = { tasks: { list: {}, requests: { tools: { call: {} } } } };
  const server = guard(new McpServer1(info, { taskStore, capabilities }), options);
  let decisionId;
  server.experimental.tasks.registerToolTask(
    "echo",
    { inputSchema: {} },
    {
      async createTask(_, extra) {
        ({ decisionId } = extra._meta["octroi/caller"]);
        return { task: await extra.taskStore.createTask({ ttl: 60_000 }) };
      },
    },
  );
  const client = await inMemory(new Client1(info), (far) => server.connect(far));
  const create = (name) =>
    client.request(
      { method: "tools/call", params: { name, arguments: {}, task: {} } },
      types1.CreateTaskResultSchema,
    );
  const { tasks } = client.experimental;
  await expect(create("shutdown")).rejects.toThrow("Denied (no_grant)");

  const { taskId } = (await create("echo")).task;
  await taskStore.updateTaskStatus(taskId, "working", `Reading ${canary}`);
  expect((await tasks.getTask(taskId)).statusMessage).toMatch(/^Reading (?!canary-)/);
  expect(JSON.stringify(await tasks.listTasks())).toMatch(/Reading (?!canary-)/);
  expect((await service.record(decisionId)).outcome).toBeFalsy();

  await taskStore.storeTaskResult(taskId, "completed", text(JSON.stringify(person)));
  for (let time = 0; time < 2; time++) {
    expect(textOf(await tasks.getTaskResult(taskId, types1.CallToolResultSchema))).toMatch(
      /^\{"salary":"[^"]+","email":"(?!canary-)/,
    );
  }
  expect((await service.record(decisionId)).outcome.status).toBe("ok");
  taskStore.cleanup();
});
