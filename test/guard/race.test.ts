import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { guard, Octroi } from "../../clients/typescript/src/index.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { PATIENT, startService } from "../support/service.js";
import { analyst, deskSettings, text, textOf } from "./policy.js";
import { reasonOf } from "./wire.js";

const info = { name: "test", version: "1" };
const replicas = [];
let effects;

beforeAll(async () => {
  replicas.push(await startService({ bundle: packBundle(deskSettings()), config: PATIENT }));
  replicas.push(await startService({ databaseUrl: replicas[0].databaseUrl, config: PATIENT }));
});
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

/** An agent on a guarded server of its own. Every other one prefers the second replica. */
async function connectAgent(index, whileRunning) {
  const url = (index % 2 ? replicas.toReversed() : replicas).map((replica) => replica.url);
  const client = new Octroi({ url, token: replicas[0].adminToken, timeoutMs: 40_000 });
  const server = guard(new McpServer(info), { client, server: "desk", subject: () => analyst });
  server.registerTool("erase", {}, async () => {
    effects++;
    await whileRunning(index % 2);
    return text("erased");
  });
  const agent = new Client(info);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), agent.connect(near)]);
  return agent;
}

test.each([
  ["both replicas stay up", () => {}],
  ["the replica that allowed it is killed while it runs", (index) => replicas[index].kill()],
])("1,000 racing repeats leave one side effect when %s", async (key, whileRunning) => {
  effects = 0;
  const agents = await Promise.all(
    Array.from({ length: 10 }, (_, index) => connectAgent(index, whileRunning)),
  );
  const erase = (agent) => agent.callTool({ name: "erase", _meta: { "octroi/idempotencyKey": key } });
  const results = [];
  const caller = async (agent) => {
    for (let call = 0; call < 10; call++) results.push(await erase(agent));
  };
  await Promise.all(agents.flatMap((agent) => Array.from({ length: 10 }, () => caller(agent))));

  expect(effects).toBe(1);
  const kinds = results.map(
    (result) => reasonOf(result) ?? (result._meta?.["octroi/repeat"] ? "repeat" : "ran"),
  );
  expect(kinds).toHaveLength(1000);
  expect(kinds.filter((kind) => kind !== "repeat" && kind !== "in_progress")).toEqual(["ran"]);
  await eventually(async () => expect(textOf(await erase(agents[0]))).toBe("erased"));
  expect(effects).toBe(1);
});
