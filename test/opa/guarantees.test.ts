// What the service adds to OPA's API, and what it keeps out of it.
import { gzipSync } from "node:zlib";
import { OPAClient } from "@open-policy-agent/opa";
import { makeKey, opaBundle, regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";

const files = {
  "app.rego": `package app
default allow := false
allow if input.role in data.app.roles
allow := "torn" if input.torn
deny if input.role == "intern"
limits.calls := 5
`,
  "app/data.json": '{"roles":["admin","hidden-role"],"limits":{"hidden-key":1},"hidden":{"deep":{}}}',
  "vault/data.json": '{"key":"hidden-value"}',
};

let service;
beforeAll(
  async () => void (service = await startService({ config: { limits: { decisions_in_flight: 40 } } })),
);
afterAll(() => service.stop());

const ask = (path, input, more?) => service.api("POST", `/v1/data/${path}`, { body: { input }, ...more });
const askAll = (path, inputs) => service.api("POST", `/v1/batch/data/${path}`, { body: { inputs } });
const admin = { role: "admin" };

test("with no bundle, a permission is false, anything else is an error, and only ?bundles is unhealthy", async () => {
  expect((await ask("app/allow", admin)).body).toMatchObject({
    result: false,
    warning: { code: "no_policy" },
  });
  expect(await ask("app/deny", admin)).toMatchObject({
    status: 503,
    body: { errors: [{ code: "no_policy" }] },
  });
  const health = (path) => service.api("GET", path, { token: null });
  expect([(await health("/health")).status, (await health("/health?bundles")).status]).toEqual([200, 500]);
});

describe("with a bundle", () => {
  beforeAll(() => service.push(opaBundle(files, { entrypoints: ["app"], revision: "r1" })));

  test("an answer is on record with its exact input, searchable and counted", async () => {
    const input =
      '{"role":"admin","user":"u-9","tool":"t-9","n":[1.0,12345678901234567891],"s":"\\u0000\\ud800"}';
    const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
    const request = { body: `{"input":${input}}`, headers: { traceparent } };
    const { decision_id: decisionId } = await service.ok("POST", "/v1/data/app/allow", request);
    const [{ content }] = await service.sql("SELECT content FROM octroi.payloads WHERE id = $1", [
      decisionId,
    ]);
    expect(content).toContain(`"input":${input},"result":true`);
    expect((await service.ok("GET", "/v1/decisions?subject=u-9&tool=t-9")).decisions).toMatchObject([
      { decisionId, allow: true, api: "opa", path: "app/allow", revision: "r1", traceparent },
    ]);
    expect(await service.ok("GET", "/metrics")).toMatch(
      /^octroi_decisions_total\{result="allow".*"t-9".* 1$/m,
    );
  });

  test.each([
    ["app", "admin", true, "granted"],
    ["app/allow", "intern", false, "denied"],
    ["app/deny", "intern", false, "answered"],
    ["app/limits/calls", "admin", false, "answered"],
    ["other", "admin", false, "no_entrypoint"],
  ])("%s for %s is recorded with allow %s, as %s", async (path, role, allow, code) => {
    const { body } = await ask(path, { role });
    expect(await service.record(body.decision_id)).toMatchObject({ allow, reasons: [{ code }] });
  });

  test("a package's value has its rules and none of its data", async () => {
    expect((await ask("app", admin)).body.result).toEqual({ allow: true, limits: { calls: 5 } });
  });

  test.each([
    "",
    "vault",
    "vault/key",
    "app/roles",
    "app/roles/0",
    "app/limits/hidden-key",
    "app/hidden",
    "app%2Froles",
  ])("the path '%s' reads no data", async (path) => {
    for (const { status, body } of [await ask(path, {}), await service.api("GET", `/v1/data/${path}`)])
      expect([status, body.result]).toEqual([200, undefined]);
  });

  test("data can't be written", async () => {
    for (const method of ["PUT", "PATCH", "DELETE"])
      expect((await service.api(method, "/v1/data/app/roles", { body: ["intern"] })).status).toBe(404);
  });

  test("a prohibition that is no entrypoint is an error, since undefined would permit", async () => {
    expect((await ask("other/deny", admin)).status).toBe(404);
  });

  test("a block makes a permission false and any other path an error", async () => {
    await service.ok("POST", "/v1/blocks", { body: { subject: "u-3", reason: "test" } });
    for (const who of [{ subject: { id: "u-3" } }, { user: { id: "u-3" } }, { user: "u-3" }]) {
      const { body } = await ask("app/allow", { ...admin, ...who });
      expect(body).toMatchObject({ result: false, warning: { code: "blocked" } });
      expect(await service.record(body.decision_id)).toMatchObject({ allow: false, subject: "u-3" });
    }
    expect((await ask("app/deny", { user: "u-3" })).status).toBe(403);
    expect((await askAll("app/deny", { a: admin, b: { user: "u-3" } })).status).toBe(403);
  });

  test("through OPA's client, an item that fails is false and spoils no other", async () => {
    const client = new OPAClient(service.url, { headers: { authorization: `Bearer ${service.adminToken}` } });
    const deep = JSON.parse("[".repeat(70) + "]".repeat(70));
    const inputs = { good: admin, torn: { ...admin, torn: true }, deep: { ...admin, deep } };
    expect(await client.evaluateBatch("app/allow", inputs)).toEqual({ good: true, torn: false, deep: false });
  });

  test.each([
    [400, "too_deep", "/v1/data/app", { body: `{"input":${"[".repeat(100_000)}${"]".repeat(100_000)}}` }],
    [413, "too_large", "/v1/data/app", { body: { input: "x".repeat(1 << 20) } }],
    [
      413,
      "too_large",
      "/v1/data/app",
      { body: gzipSync(" ".repeat(8 << 20)), headers: { "content-encoding": "gzip" } },
    ],
    [400, "invalid_request", "/v1/data/app", { body: "{}", headers: { "content-encoding": "gzip" } }],
    [400, "invalid_request", "/v1/data/app/%E0", {}],
    [400, "invalid_request", "/v1/batch/data/app", { body: { inputs: [1] } }],
    [400, "invalid_request", "/v1/batch/data/app", { body: { inputs: { a: 1 }, common_input: {} } }],
    [400, "invalid_request", "/v1/batch/data/app", { body: { inputs: { ...Array(1001).fill(1) } } }],
    [429, "overloaded", "/v1/batch/data/app", { body: { inputs: { ...Array(30).fill(1) } } }],
    [401, "invalid_token", "/v1/data/app", { token: "wrong" }],
  ])("refuses with %i %s (%#)", async (status, code, path, request) => {
    expect(await service.api("POST", path, request)).toMatchObject({ status, body: { errors: [{ code }] } });
  });

  test.each([
    ["auditor", {}, "forbidden"],
    ["enforcer", { tenant: "acme" }, "bound_token"],
    ["enforcer", { server: "files" }, "bound_token"],
    ["enforcer", { subject: { id: "u-1" } }, "bound_token"],
  ])("refuses the token of an %s bound to %j", async (role, binding, code) => {
    const token = await service.token(role, binding);
    expect(await ask("app/allow", admin, { token })).toMatchObject({
      status: 403,
      body: { errors: [{ code }] },
    });
  });

  test("what can't be recorded is not answered", async () => {
    await service.sql("ALTER TABLE octroi.records ADD CONSTRAINT refuse CHECK (tool <> 'lost') NOT VALID");
    const { status, body } = await ask("app/allow", { ...admin, tool: "lost" });
    expect([status, body.result]).toEqual([503, undefined]);
  });

  test("a replica that can't confirm its policy denies, and one that requires identity refuses", async () => {
    const jwks = JSON.stringify({ keys: [makeKey().publicKey.export({ format: "jwk" })] });
    const issuers = [{ issuer: "i", audience: "a", jwks_file: `${tempFolder({ "k.json": jwks })}/k.json` }];
    const [stale, strict] = await Promise.all(
      [{ limits: { stale: "1s" } }, { identity: { require_token: true, issuers } }].map((config) =>
        startService({ databaseUrl: service.databaseUrl, config }),
      ),
    );
    const askAt = async (replica) =>
      (await replica.api("POST", "/v1/data/app/allow", { body: { input: admin } })).body;
    try {
      expect(await askAt(strict)).toMatchObject({ errors: [{ code: "subject_token_required" }] });
      await service.sql("ALTER TABLE octroi.control RENAME TO hidden");
      await eventually(async () =>
        expect(await askAt(stale)).toMatchObject({ result: false, warning: { code: "unavailable" } }),
      );
    } finally {
      await service.sql("ALTER TABLE IF EXISTS octroi.hidden RENAME TO control");
      await Promise.all([stale.stop(), strict.stop()]);
    }
  });
});

test("a bundle with a manifest is refused, with the reason", async () => {
  const tools = { read: { capability: "files", kind: "read" } };
  await service.push(
    regoBundle("allow := true", { settings: { servers: { files: { owner: "it", tools } } } }),
  );
  for (const answer of [await ask("mcp/authz/allow", {}), await askAll("mcp/authz/allow", { a: {} })])
    expect(answer).toMatchObject({ status: 403, body: { message: expect.stringContaining("manifest") } });
});

test("a recorded query is shown with its result, and replayed on its exact input", async () => {
  const policy = (limit) =>
    opaBundle({ "n.rego": `package n\nallow := input > ${limit}` }, { entrypoints: ["n"] });
  await service.push(policy(0));
  const since = new Date().toISOString();
  const { decision_id } = await service.ok("POST", "/v1/data/n/allow", {
    body: '{"input":9007199254740993}',
  });
  expect(await service.record(decision_id)).toMatchObject({ result: true });
  const replayed = async (body) => {
    const headers = { authorization: `Bearer ${service.adminToken}` };
    const response = await fetch(`${service.url}/v1/replay?since=${since}`, {
      method: "POST",
      headers,
      body,
    });
    return JSON.parse((await response.text()).trim().split("\n").at(-1)!).report;
  };
  expect(await replayed(policy("9007199254740992"))).toMatchObject({ replayed: 1, unchanged: 1 });
  expect(await replayed(policy("9007199254740993"))).toMatchObject({ newlyDenied: { count: 1 } });
  expect(await replayed(regoBundle("allow := true"))).toMatchObject({
    newlyDenied: { byReason: [{ value: "no_entrypoint" }] },
  });
});

test("a shadow evaluates a query and changes no answer, and one with a manifest would deny it", async () => {
  await service.push(regoBundle("allow := input < 10"));
  const tools = { read: { capability: "files", kind: "read" } };
  const shadows = {
    denied: regoBundle("allow := input < 5"),
    manifest_active: regoBundle("allow := input < 20", {
      settings: { servers: { files: { owner: "it", tools } } },
    }),
  };
  for (const [reason, shadow] of Object.entries(shadows)) {
    await service.push(shadow, "?mode=shadow");
    const { result, decision_id: decisionId } = (await ask("mcp/authz/allow", 7)).body;
    expect(result).toBe(true);
    await eventually(async () =>
      expect((await service.ok("GET", "/v1/shadow")).disagreements).toMatchObject([
        { decisionId, change: "newlyDenied", shadow: { reason } },
      ]),
    );
  }
});
