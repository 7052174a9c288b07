import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { serveLoopback } from "../client/loopback.js";
import { packBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startService } from "../support/service.js";
import { entry, textOf } from "./policy.js";

const example = (name) => join(repository, "examples/executor", name);
const settings = {
  servers: { payments: { owner: "finance-team", tools: { refund: entry("refund", { kind: "write" }) } } },
  grants: [{ id: "small", roles: ["support"], capabilities: ["refund"], when: { "/cents": { max: 100 } } }],
};
const key = randomUUID();
const agent = new Client({ name: "test", version: "1" });
let service, provider, executor, executorUrl;

beforeAll(async () => {
  service = await startService({ bundle: packBundle(settings) });
  provider = await serveLoopback(() => ({}));
  const access = async () => ({
    OCTROI_URL: service.url,
    OCTROI_TOKEN: await service.token("enforcer", { server: "payments" }),
  });
  executor = spawn(process.execPath, [example("executor.js")], {
    env: { ...(await access()), PAYMENTS_URL: provider.url, PAYMENTS_KEY: key },
  });
  [executorUrl] = await once(createInterface(executor.stdout), "line");
  const env = { ...(await access()), EXECUTOR_URL: executorUrl };
  await agent.connect(
    new StdioClientTransport({ command: process.execPath, args: [example("server.js")], env }),
  );
});
afterAll(() => Promise.all([agent.close(), executor.kill(), provider.close(), service.stop()]));

test("only the executor holds the key, and it runs only what was decided", async () => {
  const refund = (cents) => agent.callTool({ name: "refund", arguments: { order: "o-1", cents } });
  expect(textOf(await refund(100))).toBe("Refunded 100 cents on order o-1");
  expect((await refund(101)).isError).toBe(true);
  expect(await (await fetch(executorUrl, { method: "POST", headers: { ticket: "forged" } })).text()).toBe(
    "unknown_ticket",
  );

  expect(provider.requests).toMatchObject([
    { headers: { authorization: `Bearer ${key}` }, body: { order: "o-1", cents: 100 } },
  ]);
  const { outcome } = await service.record(provider.requests[0].headers["idempotency-key"]);
  expect(outcome).toMatchObject({ status: "ok", result: "Refunded 100 cents on order o-1" });
});
