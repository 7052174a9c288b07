// The policy judges a schema's defaults, and the tool gets only those that the allow rests on.
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";

const properties = {
  id: {},
  archived: { default: true },
  scope: { default: "own" },
  cents: { default: 5 },
  rows: {
    type: "array",
    items: { properties: { n: {}, mode: { default: "add" }, hidden: { default: false } } },
  },
};
const tool = (capability, more) => ({
  capability,
  kind: "write",
  schema: { type: "object", properties },
  ...more,
});
const grant = (id, more) => ({ id, roles: ["clerk"], capabilities: [id], ...more });
const own = { when: { "/scope": { in: ["own"] } } };
const grants = [
  grant("plain"),
  grant("tested", own),
  grant("tested", { id: "tested-otherwise" }),
  grant("optional", { when: { "/scope": { in: ["own"], optional: true } } }),
  grant("lost", { when: { ...own.when, "/id": { in: ["other"] } } }),
  grant("lost", { id: "won" }),
  grant("listed", { when: { "/rows/*/mode": { in: ["add"] } } }),
  grant("counted", { budget: { sum: "/cents", max: 100, per: "1h" } }),
  grant("forbidden"),
  grant("spared"),
  grant("rego"),
  grant("run", { paths: ["/srv"], commands: ["ls ..."] }),
];
const tools = Object.fromEntries(grants.map(({ capabilities: [name] }) => [name, tool(name)]));
tools.run = tool("run", {
  schema: {
    type: "object",
    properties: { ...properties, line: { default: "ls" }, dir: { default: "/srv/a" } },
  },
  targets: [{ type: "command", from: "/line", cwd: "/dir" }],
});
const denies = [
  { id: "archiving", capabilities: ["forbidden"], when: { "/archived": { in: [true] } } },
  { id: "everyone", capabilities: ["spared"], when: { "/scope": { in: ["all"] } } },
];
const rego =
  'package mcp.authz\n\ndeny contains "no" if {\n\tinput.tool == "rego"\n\tnot input.action.arguments.cents\n}\n';

let service;
beforeAll(async () => {
  const settings = { servers: { app: { owner: "ops", root: "/srv", tools } }, grants, denies };
  service = await startService({ bundle: packBundle(settings, { files: { "mcp/authz/own.rego": rego } }) });
});
afterAll(() => service.stop());
const decide = (name, args) =>
  service.decide({
    subject: { id: "ada", roles: ["clerk"] },
    action: { name, arguments: args },
    environment: { server: "app" },
  });

test.each([
  ["none that nothing tests", "plain", {}, {}],
  ["what was sent, though it is the default", "plain", { archived: true }, {}],
  ["one that the winning grant tests", "tested", {}, { scope: "own" }],
  ["none that the grant can do without", "optional", {}, {}],
  ["none that only another grant tests", "lost", {}, {}],
  [
    "one in each element of a list",
    "listed",
    { rows: [{ n: 1 }, {}] },
    { rows: [{ n: 1, mode: "add" }, { mode: "add" }] },
  ],
  ["one that a budget counts", "counted", {}, { cents: 5 }],
  ["one without which a deny rule would fire", "spared", {}, { scope: "own" }],
  ["one that Rego of one's own needs", "rego", {}, { cents: 5 }],
  ["those of a target and its folder", "run", {}, { line: "ls", dir: "/srv/a" }],
  ["none beside a secret", "plain", { id: `password=${crypto.randomUUID()}` }, {}],
])("the tool gets %s", async (_, name, args, gained) => {
  const sent = { id: "1", ...args };
  const { decisionId, ticket, arguments: decided } = await decide(name, sent);
  expect(decided).toEqual({ ...sent, ...gained });
  expect((await service.ok("POST", "/v1/redeem", { body: { ticket } })).action.arguments).toEqual(decided);
  const record = await service.record(decisionId);
  expect(Object.keys(record.arguments)).toEqual(Object.keys(decided));
  expect(record.input.action.arguments).toMatchObject({ archived: true, scope: "own", cents: 5 });
});

test("a default is judged", async () => {
  expect((await decide("forbidden", {})).allow).toBe(false);
  expect((await decide("forbidden", { archived: false })).arguments).toEqual({ archived: false });
});

test("the record verifies", async () => {
  await decide("plain", {});
  expect((await service.cli(["audit", "verify"])).code).toBe(0);
});
