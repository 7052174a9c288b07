// What the newer settings leave on record, and what an approver, a shadow and a replay make of it.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { accepting, packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";

const SETTINGS = `
servers:
  s:
    owner: team
    tools:
      connect:
        capability: connect
        kind: write
        schema:
          properties:
            hooks: { type: array, items: { type: object, properties: { name: {}, url: { type: string } } } }
        secret_arguments: [/hooks/*/url]
        targets: [{ type: url, from: /hooks/*/url }]
grants:
  - { id: connect, roles: [dev], capabilities: [connect], hosts: [example.com] }
  - { id: ask, roles: [intern], capabilities: [connect], hosts: [example.com], approval: { roles: [lead] } }
denies:
  - { id: prod, capabilities: [connect], when: { /hooks/*/name: { in: [prod], optional: true } }, approval: { roles: [sre] } }
`;

let service;
beforeAll(async () => {
  service = await startService({ bundle: packBundle(SETTINGS) });
});
afterAll(() => service.stop());

const call = (name, args, role = "dev") => ({
  subject: { id: "u-1", roles: [role] },
  action: { name, arguments: args },
  environment: { server: "s" },
});

test.each([
  ["granted", (url) => [{ name: "a", url: `${url}/1` }, { url: `${url}/2` }]],
  ["approval_required", (url) => [{ name: "prod", url }]],
  ["destination_denied", (url) => [{ url: url.replace("https", "http") }]],
  ["invalid_target", (url) => Array(1001).fill({ url })],
  ["invalid_arguments", (url) => [url]],
  ["invalid_arguments", (url) => ({ first: url })],
])("a secret under * is concealed after %s (%#)", async (code, hooksWith) => {
  const secret = randomUUID();
  const hooks = hooksWith(`https://example.com/${secret}`);
  const { reasons, ticket, decisionId } = await service.decide(call("connect", { hooks }));
  expect(reasons[0].code).toBe(code);
  const kept = JSON.stringify([await service.record(decisionId), await service.ok("GET", "/v1/approvals")]);
  expect(kept).toContain("hmac-sha256:");
  expect(kept).not.toContain(secret);
  const redeemed = ticket && (await service.ok("POST", "/v1/redeem", { body: { ticket } }));
  expect(redeemed?.action.arguments).toEqual(code === "granted" ? { hooks } : undefined);
});

test("where a rule and the grant both ask for approval, the approver needs a role of each", async () => {
  const request = call("connect", { hooks: [{ name: "prod", url: "https://example.com/" }] }, "intern");
  const { approval } = await service.decide(request);
  const statuses = [];
  for (const roles of [["lead"], ["sre"], ["lead", "sre"]]) {
    const token = await service.token("approver", { subject: { id: "u-2", roles } });
    statuses.push((await service.api("POST", `/v1/approvals/${approval.id}/approve`, { token })).status);
  }
  expect(statuses).toEqual([403, 403, 200]);
  expect((await service.decide(request)).allow).toBe(true);
});

test("commands, addresses and MySQL statements are facts in a try, the record, a shadow and a replay", async () => {
  const settings = parse(readFileSync(new URL("tools/data.yaml", import.meta.url), "utf8"));
  settings.accept = accepting("deep_pattern", "classification[0].paths");
  await service.push(packBundle(settings));
  const [commands, , , , mail, orders] = settings.grants;
  commands.paths = ["/srv/app/test"];
  mail.recipients = ["audit@partner.example"];
  orders.tables = ["shop.products"];
  const narrower = packBundle(settings);
  await service.push(narrower, "?mode=shadow");

  const resolved = { "/srv/app/src": [], "/srv/app/src/a.ts": ["/srv/app/lib/a.ts"] };
  const calls = [
    ["box", "run", { command: "cat a.ts" }, { type: "command", program: "cat" }, { cwd: "/srv/app/src" }],
    ["box", "run", { command: "cat a.ts" }, { path: "/srv/app/lib/a.ts" }, { cwd: "/srv/app/src", resolved }],
    ["mail", "send", { to: ["Desk <Desk@acme.example>"] }, { type: "email", address: "desk@acme.example" }],
    ["shop", "query", { sql: "select `id` from orders" }, { type: "sql", tables: ["shop.orders"] }],
    // Only its working folder keeps this one within the narrower grant.
    ["box", "run", { command: "cat a.ts" }, { path: "/srv/app/test/a.ts" }, { cwd: "/srv/app/test" }],
  ];
  for (const [server, name, args, facts, environment] of calls) {
    const request = {
      subject: { id: "u-1", roles: ["developer"], tenant: "tools" },
      action: { name, arguments: args },
      environment: { server, ...environment },
    };
    const tried = await service.ok("POST", "/v1/try", { body: request });
    const { allow, input } = await service.record((await service.decide(request)).decisionId);
    expect([tried.would, allow]).toEqual(["allow", true]);
    expect(input.targets).toContainEqual(expect.objectContaining(facts));
    expect(tried.input.targets).toEqual(input.targets);
  }

  await eventually(async () => {
    expect((await service.ok("GET", "/v1/shadow")).counts).toMatchObject({ agreed: 1, newlyDenied: 4 });
  });
  const token = await service.token("auditor", { tenant: "tools" });
  const lines = await service.ok("POST", "/v1/replay", { body: narrower, token });
  const { report } = JSON.parse(lines.trim().split("\n").at(-1));
  expect(report).toMatchObject({ replayed: 5, unchanged: 1, newlyDenied: { count: 4 } });
});
