import { setTimeout as sleep } from "node:timers/promises";
import { ROUTES } from "../../server/api/http/routes/index.js";
import { regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";

const ROLES = ["enforcer", "publisher", "auditor", "approver", "responder", "metrics", "admin"];

/** Who may use each route, written out apart from the source. A route that is missing here fails the test. */
const MAY = {
  enforcer: [
    ...[
      "decide",
      "decide/batch",
      "complete",
      "complete/batch",
      "screen",
      "tools/filter",
      "paths",
      "sandbox",
      "redeem",
    ].map((path) => `POST /v1/${path}`),
    "POST /access/v1/evaluation",
    "POST /access/v1/evaluations",
    "POST /v1/data/{path}",
    "GET /v1/data/{path}",
    "POST /v1/batch/data/{path}",
    "POST /",
  ],
  publisher: [
    "POST /v1/bundles",
    "GET /v1/bundles",
    "GET /v1/bundles/active",
    "GET /v1/bundles/{revision}/diff",
    "POST /v1/bundles/rollback",
    "POST /v1/bundles/{revision}/activate",
    "DELETE /v1/shadow",
  ],
  "publisher auditor": ["GET /v1/shadow"],
  auditor: [
    "POST /v1/replay",
    "GET /v1/audit/export",
    "GET /v1/audit/usage",
    "POST /v1/audit/feed",
    "POST /v1/audit/verify",
    "GET /v1/audit/checkpoints",
  ],
  "auditor responder": [
    "GET /v1/decisions",
    "GET /v1/acts",
    "GET /v1/overview",
    "GET /v1/decisions/{id}",
    "POST /v1/decisions/{id}/try",
  ],
  "publisher auditor responder": ["GET /v1/tools", "POST /v1/try"],
  approver: [
    "GET /v1/approvals",
    "GET /v1/approvals/{id}",
    "POST /v1/approvals/{id}/refuse",
    "POST /v1/approvals/{id}/end",
    "POST /v1/approvals/{id}/approve",
  ],
  responder: [
    "POST /v1/blocks",
    "GET /v1/blocks",
    "DELETE /v1/blocks/{id}",
    "POST /v1/decisions/{id}/release",
  ],
  metrics: ["GET /metrics"],
  admin: [
    "POST /v1/tokens",
    "GET /v1/tokens",
    "DELETE /v1/tokens/{id}",
    "GET /v1/sessions",
    "DELETE /v1/sessions",
    "DELETE /v1/sessions/{id}",
    "POST /v1/audit/prune",
    "POST /v1/audit/erase",
  ],
  [ROLES.join(" ")]: ["GET /v1/whoami"],
};
const NOT_EVEN_AN_ADMIN = "POST /v1/approvals/{id}/approve";

const routes = Object.entries(MAY).flatMap(([roles, names]) =>
  names.map((name) => [
    name,
    ROLES.filter(
      (role) => roles.split(" ").includes(role) || (role === "admin" && name !== NOT_EVEN_AN_ADMIN),
    ),
  ]),
);

let service;
const tokens = {};
beforeAll(async () => {
  service = await startService({ bundle: regoBundle("allow := true") });
  for (const role of ROLES)
    tokens[role] = await service.token(
      role,
      role === "approver" && { subject: { id: "f-1", roles: ["finance"] } },
    );
});
afterAll(() => service.stop());

test("the table covers every route", () => {
  const served = ROUTES.filter(({ rights }) => rights.length > 0).map(
    ({ method, path }) => `${method.toUpperCase()} ${path}`,
  );
  expect(routes.map(([name]) => name)).toEqual(expect.arrayContaining(served));
});

test.each(routes)("%s is for %j alone", async (name, roles) => {
  const [method, path] = name.replace(/\{\w+\}/, "x").split(" ");
  const status = async (token) => (await service.api(method, path, { token })).status;
  expect([await status(null), await status("oct_unknown")]).toEqual([401, 401]);
  const admitted = [];
  for (const role of ROLES) if (![401, 403].includes(await status(tokens[role]))) admitted.push(role);
  expect(admitted).toEqual(roles);
});

test.each([
  [{ role: "publisher", tenant: "acme" }, "can't be bound to a tenant"],
  [{ role: "admin", server: "files" }, "can't be bound to a server"],
  [{ role: "auditor", subject: { id: "u-1" } }, "can't be bound to a subject"],
  [{ role: "approver" }, "names a person"],
  [{ role: "enforcer", expires: "999999w" }, "100 years"],
  [{ role: "root" }, "/role"],
  [{ role: "enforcer", tenant: "" }, "/tenant"],
  [{ role: "enforcer", expires: "soon" }, "duration"],
])("a token %j is refused", async (body, cause) => {
  expect((await service.api("POST", "/v1/tokens", { body })).body).toMatchObject({
    status: 400,
    detail: expect.stringContaining(cause),
  });
});

test("a token is stored hashed, works on every replica, and stops on all when it is revoked or expires", async () => {
  const other = await startService({ databaseUrl: service.databaseUrl });
  try {
    const statusIs = (token, status) =>
      eventually(async () => expect((await other.api("GET", "/v1/whoami", { token })).status).toBe(status));
    const flags = [
      "--role",
      "enforcer",
      "--name",
      "desk",
      "--subject",
      "u-1",
      "--subject-role",
      "a",
      "b",
      "--expires",
      "90d",
      "--json",
    ];
    const { id, token } = JSON.parse((await service.cli(["token", "create", ...flags])).stdout);
    await statusIs(token, 200);
    expect(JSON.stringify(await service.sql("SELECT * FROM octroi.tokens"))).not.toContain(token);
    expect(JSON.stringify(await service.sql("SELECT body FROM octroi.records"))).not.toContain(token);
    expect((await other.cli(["token", "list"])).stdout).toMatch(
      new RegExp(`${id} +enforcer +desk .* u-1 \\(a, b\\)`),
    );
    expect((await service.cli(["token", "revoke", id])).code).toBe(0);
    await statusIs(token, 401);

    const brief = await service.token("metrics", { expires: "50ms" });
    await sleep(60);
    expect((await service.api("GET", "/metrics", { token: brief })).body.detail).toContain("expired");
  } finally {
    await other.stop();
  }
});

test("a bound reader sees its own tenant and server alone", async () => {
  const decide = (tenant, server) =>
    service.decide({ subject: { id: "u-1", tenant }, action: { name: "t" }, environment: { server } });
  const [own, otherServer, otherTenant, noTenant] = [
    await decide("acme", "a"),
    await decide("acme", "b"),
    await decide("globex", "a"),
    await decide(),
  ];
  const token = await service.token("auditor", { tenant: "acme", server: "a" });
  const found = async (query) =>
    (await service.ok("GET", `/v1/decisions${query}`, { token })).decisions.map(
      ({ decisionId }) => decisionId,
    );
  expect([await found(""), await found("?tenant=globex"), await found("?server=b")]).toEqual([
    [own.decisionId],
    [],
    [],
  ]);
  const statuses = [own, otherServer, otherTenant, noTenant].map(
    async ({ decisionId }) => (await service.api("GET", `/v1/decisions/${decisionId}`, { token })).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 404, 404, 404]);
});
