import { packBundle, regoBundle } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";
import { runVectors } from "./vectors.js";

let service;
beforeAll(async () => void (service = await startService()));
afterAll(() => service.stop());

const ONE = "/access/v1/evaluation";
const MANY = "/access/v1/evaluations";
const post = (path, body, more?) => service.api("POST", path, { body, ...more });
const decisionsOf = ({ body }) => body.evaluations.map(({ decision }) => decision);
const recorded = async (subject) => (await service.ok("GET", `/v1/decisions?subject=${subject}`)).decisions;

const subject = { type: "user", id: "u-1" };
const action = { name: "read" };
const doc = (id) => ({ resource: { type: "document", id } });
const request = { subject, action, ...doc("open") };

describe("a policy that decides alone", () => {
  beforeAll(() => service.push(regoBundle(`allow if input.resource.id == "open"`)));

  test("allows and denies with a 200, each on record", async () => {
    const [yes, no] = [await post(ONE, request), await post(ONE, { ...request, ...doc("shut") })];
    expect([yes.status, yes.body.decision, no.status, no.body.decision]).toEqual([200, true, 200, false]);
    expect(no.body.context.reasons[0].code).toBe("denied");
    expect(await service.record(yes.body.context.decisionId)).toMatchObject({ api: "authzen", allow: true });
  });

  test("properties pass through and fill the native fields, and a context can't set the clock", async () => {
    const sent = {
      subject: { ...subject, properties: { roles: ["analyst"], tenant: "acme", team: { size: 4 } } },
      action: { name: "read", properties: { arguments: { page: 2 }, soft: true } },
      resource: { type: "document", id: "open", properties: { sensitivity: "public", tenant: "acme", n: 1 } },
      context: { server: "docs", session: "s-1", agent: "a-1", time: "2001-01-01T00:00:00Z" },
      unknown: "ignored",
    };
    const { input, time } = await service.record((await post(ONE, sent)).body.context.decisionId);
    expect(input).toMatchObject({
      subject: { ...sent.subject, roles: ["analyst"], tenant: "acme", agent: "a-1", verified: false },
      action: { name: "read", method: "tools/call", arguments: { page: 2 }, properties: { soft: true } },
      resource: { ...sent.resource, sensitivity: "public", tenant: "acme" },
      environment: { server: "docs", session: "s-1", properties: sent.context, time },
    });
  });

  test.each([
    ["/subject", { action, ...doc("open") }],
    ["/subject", { ...request, subject: "u-1" }],
    ["/subject/type", { ...request, subject: { id: "u-1" } }],
    ["/action/name", { ...request, action: { name: 7 } }],
    ["/resource/id", { ...request, resource: { type: "document" } }],
    ["/subject/properties/roles", { ...request, subject: { ...subject, properties: { roles: "admin" } } }],
    [
      "/resource/properties/sensitivity",
      { ...request, resource: { ...subject, properties: { sensitivity: "top" } } },
    ],
    ["/context/n", JSON.stringify(request).replace(/}$/, ',"context":{"n":12345678901234567891}}')],
    ["not JSON", "{"],
    ["not JSON", ""],
  ])("a fault at %s is a 400 on both routes", async (place, body) => {
    for (const path of [ONE, MANY])
      expect(await post(path, body)).toMatchObject({
        status: 400,
        body: { detail: expect.stringContaining(place) },
      });
  });

  test.each([
    [200, { headers: { "content-type": "Application/JSON; charset=utf-8" } }],
    [400, { headers: { "content-type": "text/plain" } }],
    [401, { token: null }],
  ])("X-Request-ID is echoed with a %i", async (status, more) => {
    const answer = await post(ONE, request, { ...more, headers: { ...more.headers, "x-request-id": "r 1" } });
    expect([answer.status, answer.headers.get("x-request-id")]).toEqual([status, "r 1"]);
  });

  test("only an enforcer may ask, and its binding holds", async () => {
    expect((await post(ONE, request, { token: await service.token("auditor") })).status).toBe(403);
    const foreign = { ...request, subject: { ...subject, properties: { tenant: "other" } } };
    const { body } = await post(ONE, foreign, { token: await service.token("enforcer", { tenant: "acme" }) });
    expect(body).toMatchObject({ decision: false, context: { reasons: [{ code: "cross_tenant" }] } });
  });

  test("a subject's token is verified and never recorded", async () => {
    const claimed = { ...subject, properties: { subjectToken: "not-a-token" } };
    const { context } = (await post(ONE, { ...request, subject: claimed })).body;
    expect(context.reasons[0].code).toBe("unauthenticated");
    expect(JSON.stringify(await service.record(context.decisionId))).not.toContain("not-a-token");
  });

  test("an item replaces a default whole, and a bad one spoils no other", async () => {
    const evaluations = [{}, doc("shut"), { resource: { id: "open" } }, null, doc("open")];
    const answer = await post(MANY, { ...request, evaluations });
    expect(decisionsOf(answer)).toEqual([true, false, false, false, true]);
    expect(answer.body.evaluations[2].context.reasons).toEqual([
      { code: "invalid_request", message: "/resource/type: required" },
    ]);
  });

  test.each([
    ["execute_all", ["open", "shut", "open"], [true, false, true]],
    ["deny_on_first_deny", ["open", "shut", "open"], [true, false]],
    ["permit_on_first_permit", ["shut", "open", "shut"], [false, true]],
  ])("%s records what it answers and no more", async (semantic, ids, expected) => {
    const options = { evaluations_semantic: semantic };
    const batch = { subject: { type: "user", id: semantic }, action, options, evaluations: ids.map(doc) };
    expect(decisionsOf(await post(MANY, batch))).toEqual(expected);
    expect(await recorded(semantic)).toHaveLength(expected.length);
  });

  test.each([undefined, []])("with %j for items it is one evaluation", async (evaluations) => {
    expect((await post(MANY, { ...request, evaluations })).body.decision).toBe(true);
  });

  test("refuses an unknown semantic, too many items, and defaults that would multiply past the limit", async () => {
    const items = (length) => Array.from({ length }, () => ({}));
    const bodies = [
      { evaluations: items(1), options: { evaluations_semantic: "most" } },
      { evaluations: items(1001) },
      { evaluations: items(1000), context: { note: "x".repeat(100_000) } },
    ];
    const answers = await Promise.all(bodies.map((body) => post(MANY, { ...request, ...body })));
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 413]);
  });

  test("the metadata needs no token and names the address that was asked", async () => {
    const ask = (headers?) =>
      service.ok("GET", "/.well-known/authzen-configuration", { token: null, headers });
    expect(await ask()).toEqual({
      policy_decision_point: service.url,
      access_evaluation_endpoint: service.url + ONE,
      access_evaluations_endpoint: service.url + MANY,
    });
    expect((await ask({ "x-forwarded-proto": "https" })).policy_decision_point).toMatch(/^https:/);
  });
});

describe("MCP's binding, with the pack", () => {
  const schema = { type: "object", properties: { path: { type: "string" }, key: { type: "string" } } };
  const targets = [{ type: "file", from: "/path" }];
  const tools = {
    read: { capability: "files", kind: "read", schema, targets, secret_arguments: ["/key"] },
    write: { capability: "files", kind: "write", schema, targets, dedupe: "1h" },
    list: { capability: "files", kind: "read", result: { fields: { phone: "confidential" } } },
    print: { capability: "paper", kind: "write" },
  };
  const grants = [
    { id: "files", roles: ["analyst"], capabilities: ["files"], paths: ["/srv/reports"] },
    { id: "paper", roles: ["analyst"], capabilities: ["paper"], budget: { calls: 1, per: "1h" } },
  ];
  beforeAll(() => service.push(packBundle({ servers: { files: { owner: "it", tools } }, grants })));

  const call = (tool, args) => ({
    subject: { type: "identity", id: "u-2", properties: { roles: ["analyst"] } },
    action: { name: "tools/call", properties: { arguments: args } },
    resource: { type: "tool", id: tool },
    context: { server: "files" },
  });
  const ask = async (body) => (await post(ONE, body)).body;

  test.each([
    ["granted", "read", { path: "/srv/reports/q3.txt" }],
    ["no_grant", "read", { path: "/srv/reports/../payroll.txt" }],
    ["invalid_arguments", "read", { path: 3 }],
    ["unknown_tool", "format", {}],
    ["invalid_arguments", "read", { path: "/srv/reports/old/../q3.txt" }],
    ["too_sensitive", "list", {}],
  ])("reaches %s", async (code, tool, args) => {
    expect(await ask(call(tool, args))).toMatchObject({
      decision: code === "granted",
      context: { reasons: [{ code }] },
    });
  });

  const completing = { server: "files", completes: true };

  test("a caller that completes its calls gets an allow that needs a mask, and the mask", async () => {
    const { decisionId } = (await ask({ ...call("list", {}), context: completing })).context;
    const body = { decisionId, status: "ok", result: { phone: "555-0100" } };
    expect((await service.ok("POST", "/v1/complete", { body })).result).toEqual({
      phone: "[REDACTED:field]",
    });
  });

  test("an allow gives the normalized arguments, and the record keeps no copy of a secret one", async () => {
    const args = { path: "/srv/reports/old/../q3.txt", key: "k-7f3a-k" };
    const onResource = {
      action: { name: "tools/call" },
      resource: { type: "tool", id: "read", properties: { arguments: args } },
    };
    for (const body of [call("read", args), { ...call("read", args), ...onResource }]) {
      const { context } = await ask({ ...body, context: completing });
      expect(context.arguments).toEqual({ ...args, path: "/srv/reports/q3.txt" });
      expect(JSON.stringify(await service.record(context.decisionId))).not.toContain(args.key);
    }
  });

  test("a write has no ticket, and its repeat is denied whether or not it was completed", async () => {
    const write = call("write", { path: "/srv/reports/a.txt" });
    const first = await ask(write);
    expect(first.decision).toBe(true);
    expect(first.context).not.toHaveProperty("ticket");
    expect((await ask(write)).context.reasons[0].code).toBe("in_progress");
    const { decisionId } = first.context;
    await service.ok("POST", "/v1/complete", { body: { decisionId, status: "ok", result: "done" } });
    const { reasons, previous } = (await ask(write)).context;
    expect([reasons[0].code, previous]).toEqual(["duplicate", { decisionId }]);
  });

  test("a skipped item spends no budget, and a repeated X-Request-ID is no retry", async () => {
    const print = call("print", {});
    const options = { evaluations_semantic: "deny_on_first_deny" };
    expect(decisionsOf(await post(MANY, { options, evaluations: [call("format", {}), print] }))).toEqual([
      false,
    ]);
    const again = async () => (await post(ONE, print, { headers: { "x-request-id": "r-1" } })).body.decision;
    expect([await again(), await again()]).toEqual([true, false]);
  });
});

test("the example bundles answer a folder of vectors, and a wrong expectation is reported", async () => {
  const users = { "u-1": { email: "one", roles: ["editor"] }, "u-2": { email: "two", roles: ["viewer"] } };
  const todo = (ownerID) => ({ resource: { type: "todo", id: "1", properties: { ownerID } } });
  const asks = (id, name, rest) => ({ subject: { type: "user", id }, action: { name }, ...rest });
  const route = { resource: { type: "route", id: "/todos" } };
  const wrong = { request: asks("u-2", "POST", route), expected: true };
  const folder = tempFolder({
    "users.json": JSON.stringify(users),
    "todo.json": JSON.stringify({
      evaluation: [{ request: asks("u-2", "can_delete_todo", todo("two")), expected: false }],
      evaluations: [
        {
          request: asks("u-1", "can_update_todo", { evaluations: [todo("one"), todo("two")] }),
          expected: [{ decision: true }, { decision: false }],
        },
      ],
    }),
    "gateway.json": JSON.stringify({
      evaluation: [{ request: asks("u-1", "POST", route), expected: true }, wrong],
    }),
  });
  expect(await runVectors(service, folder)).toEqual({
    passed: 3,
    failures: [{ scenario: "gateway", ...wrong, got: false }],
  });
});
