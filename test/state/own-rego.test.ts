// A team's own Rego. Allows and labels are short-lived on `service`, and not on `patient`.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { regoBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { codeOf, complete, newClerk } from "./office.js";

const rules = `
terms := {
  "hourly": {"budget": {"calls": 1, "per": "1h"}},
  "daily": {"budget": {"calls": 2, "per": "1d"}},
  "refund": {"approval": {"roles": ["finance"]}},
}
decision := object.union({"allow": true, "reasons": [said]}, object.get(terms, input.tool, {}))
said := concat(",", object.get(input.environment, "labels", ["unlabelled"]))`;

const tool = (more) => ({ capability: "any", kind: "write", schema: { type: "object" }, ...more });
const text = { type: "string" };
const login = tool({
  schema: {
    type: "object",
    properties: { user: text, password: text, proxy: { type: "object", properties: { key: text } } },
  },
  secret_arguments: ["password", "/proxy/key"],
});
const tools = {
  hourly: tool(),
  daily: tool(),
  refund: tool(),
  send: tool(),
  peek: tool({ labels: ["private"] }),
  login,
};
const settings = {
  label_window: "1s",
  servers: { office: { owner: "ops", tools }, trial: { owner: "ops", mode: "observe", tools: { login } } },
};

const bundle = regoBundle(rules, { settings });

let service, patient;
beforeAll(async () => {
  [service, patient] = await Promise.all([
    startService({ bundle, config: { limits: { allow: "300ms" } } }),
    startService({ bundle: regoBundle(rules, { settings: { ...settings, label_window: "1h" } }) }),
  ]);
});
afterAll(() => Promise.all([service.stop(), patient.stop()]));

async function codesOf(calls) {
  const codes = [];
  for (const call of calls) codes.push(codeOf(await service.decide(call)));
  return codes;
}

test("budgets that name no grant are kept apart by their terms", async () => {
  const clerk = newClerk();
  const codes = await codesOf(["daily", "hourly", "daily", "hourly", "daily"].map((name) => clerk(name)));
  expect(codes).toEqual(["granted", "granted", "granted", "budget_exhausted", "budget_exhausted"]);
});

test("a requestId does not bring back an allow that has expired", async () => {
  const clerk = newClerk();
  const calls = [
    clerk("hourly", {}, { requestId: "r" }),
    clerk("send", {}, { requestId: "r", idempotencyKey: "k" }),
  ];
  expect(await codesOf(calls)).toEqual(["granted", "granted"]);
  await sleep(310);
  expect(await codesOf(calls)).toEqual(["budget_exhausted", "expired"]);
});

test("a duplicate that hands over a result leaves its labels again", async () => {
  const clerk = newClerk();
  const peek = clerk("peek", {}, { idempotencyKey: "k" });
  const labels = async () => (await service.decide(clerk("send"))).reasons[0].message;
  await complete(service, await service.decide(peek), { result: "salaries" });
  await sleep(1010);
  expect(await labels()).toBe("unlabelled");
  const repeat = await service.decide(peek);
  expect([repeat.previous.result, await labels()]).toEqual(["salaries", "private"]);
  expect((await service.record(repeat.decisionId)).reasons[0].code).toBe("duplicate");
});

test("an approval does not cover the same action with other properties", async () => {
  const id = randomUUID();
  const evaluate = async (properties) => {
    const body = {
      subject: { type: "user", id },
      action: { name: "tools/call", properties },
      resource: { type: "tool", id: "refund" },
      context: { server: "office" },
    };
    return (await service.ok("POST", "/access/v1/evaluation", { body })).decision;
  };
  expect(await evaluate({ cents: 1 })).toBe(false);
  const token = await service.token("approver", { subject: { id: "f-1", roles: ["finance"] } });
  const { approvals } = await service.ok("GET", "/v1/approvals", { token });
  await service.ok("POST", `/v1/approvals/${approvals[0].id}/approve`, { token });
  expect([await evaluate({ cents: 9000 }), await evaluate({ cents: 1 })]).toEqual([false, true]);
});

test.each([
  ["a misspelled tool", "Login", "office", (password) => ({ password })],
  ["an unlisted server", "login", "offices", (key) => ({ proxy: { key } })],
  ["a tool that is observed and unlisted", "sign_in", "trial", (password) => ({ password })],
  ["another letter case", "login", "office", (Password) => ({ Password })],
  ["a wrapper", "login", "trial", (password) => ({ accounts: [{ password }] })],
  ["an object sent as text", "login", "office", (key) => ({ proxy: JSON.stringify({ key }) })],
])("a secret argument stays off the record under %s", async (_, name, server, holding) => {
  const secret = randomUUID();
  const call = newClerk()(name, { user: "ada", ...holding(secret) }, { environment: { server } });
  const record = await service.record((await service.decide(call)).decisionId);
  expect(record.request.action.arguments.user).toBe("ada");
  expect(JSON.stringify(record)).toContain("hmac-sha256:");
  expect(JSON.stringify(record)).not.toContain(secret);
});

test("a replay does not guess the labels of a call that never reached the policy", async () => {
  const clerk = newClerk({ tenant: "replayed" });
  await patient.decide(clerk("peek"));
  await patient.decide(clerk("send", { extra: 1 }));
  const token = await patient.token("auditor", { tenant: "replayed" });
  const lines = await patient.ok("POST", "/v1/replay", { body: bundle, token });
  expect(JSON.parse(lines.trim().split("\n").at(-1)).report).toMatchObject({
    replayed: 1,
    skipped: [{ code: "labels_not_read", count: 1 }],
  });
});
