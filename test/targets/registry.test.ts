import { readdirSync } from "node:fs";
import { join } from "node:path";
import { targetNames } from "../../server/audit/index/targets.js";
import { readSettings } from "../../server/manifest/settings.js";
import { TARGET_TYPES } from "../../server/targets/registry.js";
import { repository } from "../support/files.js";

const TYPES = [...TARGET_TYPES];

async function manifestWith(type, kind = "read") {
  const schema = { type: "object", properties: { value: { type: "string" } } };
  const tool = { capability: "use", kind, schema, targets: [{ type, from: "/value" }] };
  const octroi = { servers: { box: { owner: "ops", root: "/srv", tools: { tool } } } };
  return (await readSettings(JSON.stringify({ octroi }))).manifest;
}

test.each(TYPES.filter(([, { advice }]) => advice))("a grant can cover a %s", (name, { keys, advice }) => {
  expect(Object.keys(keys.grant)).toEqual(expect.arrayContaining(advice.coveredBy("write")));
  expect(readdirSync(join(repository, "bundles/pack/mcp/pack/targets"))).toContain(`${name}.rego`);
});

test.each([
  ["file", "a/b.txt", ["/srv/a/b.txt"]],
  ["url", "https://Example.com/a", ["example.com"]],
  ["sql", "SELECT 1 FROM sales.orders", ["sales.orders", "orders"]],
  ["email", "Ann@example.com", ["ann@example.com", "example.com"]],
  ["command", "/usr/bin/make all", ["/srv", "/usr/bin/make", "make"]],
  ["tenant", "acme", []],
])("a search finds the %s %s by its names and by nothing else", async (type, value, names) => {
  const request = {
    subject: { id: "ann", tenant: "acme" },
    action: { method: "tools/call", name: "tool", arguments: { value } },
    environment: { server: "box" },
  };
  const { targets } = (await manifestWith(type)).admit(request);
  expect(targetNames({ request, input: { targets } })).toEqual(names);
});

test("the catalog says which keys of a grant can cover a tool, and which do nothing", async () => {
  const toolWith = async (type, kind) => (await manifestWith(type, kind)).catalog().tools[0];
  expect((await toolWith("file", "read")).neededKeys).toEqual({ "a file": ["paths"] });
  expect((await toolWith("file", "write")).neededKeys).toEqual({ "a file": ["paths", "write_paths"] });
  expect((await toolWith("command")).idleKeys).toEqual(["tables", "functions", "recipients"]);
});
