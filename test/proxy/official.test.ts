// The official servers, unmodified, behind the proxy, with the official clients of both majors.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client as Client2, StreamableHTTPClientTransport as Http2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { pinOf } from "../../server/manifest/pin.js";
import { listUpstreamTools } from "../../clients/proxy/list-tools.js";
import { canary, entry, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { createDatabase, sql, startService } from "../support/service.js";
import { AS_ANALYST, officialServer, proxyCommand, startProxy } from "./run.js";

const base = tempFolder({
  "reports/q3.txt": `Revenue rose. ${canary}`,
  "reports/large.txt": "word ".repeat(100_000),
  "reports/hr/salaries.csv": "81000",
});
const reports = join(base, "reports");
symlinkSync("hr/salaries.csv", join(reports, "innocent.txt"));
symlinkSync("hr", join(reports, "Employe\u0301s"));

const info = { name: "test", version: "1" };
const capabilities = { roots: {} };
const roots = () => ({ roots: [{ uri: pathToFileURL(base).href }] });
const filesystem = officialServer("filesystem", reports);
const targeting = (capability, type, name, more) =>
  entry(capability, {
    schema: { type: "object", properties: { [name]: { type: "string" } }, additionalProperties: true },
    targets: [{ type, from: `/${name}` }],
    ...more,
  });
let service, warehouse;

beforeAll(async () => {
  warehouse = await createDatabase();
  await sql(
    warehouse,
    `CREATE TABLE orders AS SELECT 1 AS id, '${canary}' AS note; CREATE TABLE salaries ()`,
  );
  const listed = await listUpstreamTools({ command: filesystem });
  const pin = pinOf(listed.find(({ name }) => name === "read_text_file"));
  const owner = "platform-team";
  const settings = {
    servers: {
      files: {
        owner,
        tools: {
          read_text_file: targeting("read", "file", "path", { pin }),
          list_allowed_directories: entry("read"),
          write_file: targeting("write", "file", "path", { kind: "write" }),
        },
      },
      memory: {
        owner,
        tools: { create_entities: entry("read", { kind: "write" }), read_graph: entry("read") },
      },
      warehouse: { owner, tools: { query: targeting("read", "sql", "sql") } },
    },
    grants: [
      { id: "read", roles: ["analyst"], capabilities: ["read"], paths: [reports], tables: ["public.orders"] },
    ],
    classification: [{ paths: [join(reports, "hr")], sensitivity: "critical" }],
    screen: { canaries: [canary] },
  };
  service = await startService({ bundle: packBundle(settings) });
});
afterAll(() => service.stop());

/** Each connects a client through a new proxy, and collects every byte that the client gets in `heard`. */
const CLIENTS = {
  async "1.x over stdio"(args, env, heard) {
    const client = new Client1(info, { capabilities });
    client.setRequestHandler(ListRootsRequestSchema, roots);
    const transport = new Stdio1({ ...proxyCommand(service, args, env), stderr: "pipe" });
    transport.onmessage = (message) => heard.push(JSON.stringify(message));
    transport.stderr.on("data", (chunk) => heard.push(String(chunk)));
    await client.connect(transport);
    return [client, () => {}];
  },
  async "2.x over HTTP"(args, env, heard) {
    const proxy = startProxy(service, ["--listen", "127.0.0.1:0", ...args], env);
    const client = new Client2(info, { capabilities, versionNegotiation: { mode: "auto" } });
    client.setRequestHandler("roots/list", roots);
    async function listeningFetch(url, init) {
      const response = await fetch(url, init);
      if (init.method === "POST") heard.push(await response.clone().text());
      return response;
    }
    await client.connect(new Http2(new URL(await proxy.url()), { fetch: listeningFetch }));
    return [client, proxy.stop];
  },
};

describe.each(Object.keys(CLIENTS))("client %s", (kind) => {
  let client, stop, heard;

  async function connect(server, command, env) {
    heard = [];
    [client, stop] = await CLIENTS[kind](["--server", server, ...AS_ANALYST, "--", ...command], env, heard);
    return (await client.listTools()).tools.map(({ name }) => name);
  }
  const call = async (name, args) => textOf(await client.callTool({ name, arguments: args }));

  afterEach(async () => {
    await client.close();
    await stop();
    expect(heard.join()).toContain("REDACTED");
    expect(heard.join()).not.toContain(canary);
  });

  test("the filesystem server", async () => {
    expect(await connect("files", filesystem)).toEqual(["read_text_file", "list_allowed_directories"]);
    const read = (name) => call("read_text_file", { path: join(reports, name) });
    expect(await read("q3.txt")).toMatch(/^Revenue rose\./);
    expect((await read("large.txt")).length).toBeLessThan(256 * 1024);
    expect(await read("innocent.txt")).toContain("too_sensitive");
    expect(await read("Employ\u00e9s/salaries.csv")).toContain("too_sensitive");
    expect(await call("write_file", { path: join(reports, "new.txt"), content: "" })).toContain("no_grant");
    expect(existsSync(join(reports, "new.txt"))).toBe(false);
    expect((await call("list_allowed_directories", {})).split("\n").slice(1)).toEqual([reports]);
  });

  test("the memory server", async () => {
    const env = { MEMORY_FILE_PATH: join(tempFolder(), "memory.jsonl") };
    expect(await connect("memory", officialServer("memory"), env)).toEqual(["create_entities", "read_graph"]);
    await call("create_entities", {
      entities: [{ name: "billing", entityType: "service", observations: ["PASSWORD=swordfish"] }],
    });
    expect(await call("read_graph", {})).toMatch(/billing[^]*PASSWORD=\[REDACTED:credential\]/);
    expect((await client.listResources()).resources).toEqual([]);
    await expect(client.readResource({ uri: "memory://knowledge-graph" })).rejects.toThrow("unknown_tool");
  });

  test("the Postgres server", async () => {
    expect(await connect("warehouse", officialServer("postgres", warehouse))).toEqual(["query"]);
    expect(JSON.parse(await call("query", { sql: "SELECT * FROM orders" }))).toMatchObject([{ id: 1 }]);
    await expect(call("query", { sql: "SELECT note::int FROM orders" })).rejects.toThrow(
      "invalid input syntax",
    );
    expect(await call("query", { sql: "SELECT * FROM salaries" })).toMatch(/^Denied/);
    expect(await call("query", { sql: "COMMIT; INSERT INTO orders VALUES (2, '')" })).toMatch(/^Denied/);
    expect(await sql(warehouse, "SELECT id FROM orders")).toEqual([{ id: 1 }]);
  });
});
