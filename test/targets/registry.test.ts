import { readdirSync } from "node:fs";
import { join } from "node:path";
import { namesOf } from "../../server/audit/index/targets.js";
import { readSettings } from "../../server/manifest/settings.js";
import { TARGET_TYPES } from "../../server/targets/registry.js";
import { repository } from "../support/files.js";

const TYPES = [...TARGET_TYPES];

async function manifestWith(type) {
  const schema = { type: "object", properties: { value: { type: "string" } } };
  const tool = { capability: "use", kind: "read", schema, targets: [{ type, from: "/value" }] };
  const octroi = { servers: { box: { owner: "ops", root: "/srv", tools: { tool } } } };
  return (await readSettings(JSON.stringify({ octroi }))).manifest;
}

test.each(TYPES.filter(([, { advice }]) => advice))("a grant can cover a %s", (name, { keys, advice }) => {
  expect(Object.keys(keys.grant)).toContain(advice.grantKeys[0]);
  expect(readdirSync(join(repository, "bundles/pack/mcp/pack/targets"))).toContain(`${name}.rego`);
});

test.each([
  ["file", "a/b.txt", ["/srv/a/b.txt"]],
  ["url", "https://Example.com/a", ["example.com"]],
  ["sql", "SELECT 1 FROM sales.orders", ["sales.orders", "orders"]],
  ["email", "Ann@example.com", ["ann@example.com", "example.com"]],
  ["command", "/usr/bin/make all", ["/srv", "/usr/bin/make", "make", "/srv/all", "/usr/bin/make"]],
  ["tenant", "acme", []],
])("a search finds the %s %s by its names and by nothing else", async (type, value, names) => {
  const request = {
    subject: { id: "ann", tenant: "acme" },
    action: { method: "tools/call", name: "tool", arguments: { value } },
    environment: { server: "box" },
  };
  const { targets } = (await manifestWith(type)).admit(request);
  expect(namesOf({ request, input: { targets } }).map(({ name }) => name)).toEqual(names);
});
