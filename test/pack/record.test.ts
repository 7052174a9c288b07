// What the newer settings leave on record, and what an approver, a shadow and a replay make of it.
import { randomUUID } from "node:crypto";
import { packBundle } from "../support/bundles.js";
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
