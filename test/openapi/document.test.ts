import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { request } from "playwright-core";
import { startProvider } from "../access/provider.js";
import { accepting, opaBundle, packBundle } from "../support/bundles.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";

const schema = { type: "object", properties: { to: { type: "string" } } };
const tools = Object.fromEntries(
  ["send", "pay"].map((name) => [name, { capability: name, kind: "write", schema, dedupe: "1h" }]),
);
const grants = [
  { id: "send", roles: ["clerk"], capabilities: ["send"], budget: { calls: 1, per: "1h" } },
  { id: "pay", roles: ["clerk"], capabilities: ["pay"], approval: { roles: ["manager"], lasts: "1h" } },
];

const COMMON = ["no-store", "nosniff"];
const commonHeaders = (headers) =>
  ["cache-control", "x-content-type-options"].map((name) => headers.get(name));
const accept = accepting("untargeted_argument", "servers.mail.tools.send.schema.properties.to");
const servers = { mail: { owner: "it", tools } };

let provider, service, document, operations;
beforeAll(async () => {
  const http = `127.0.0.1:${await freePort()}`;
  provider = await startProvider(`http://${http}/auth/callback`, { "u-2": { groups: ["staff"] } });
  const config = {
    public_url: `http://${http}`,
    sign_in: { ...provider.settings, groups: { staff: "enforcer" } },
  };
  service = await startService({
    http,
    config,
    bundle: packBundle({ servers, grants, accept }, { revision: "first" }),
  });
  document = await service.ok("GET", "/openapi.json", { token: null });
  operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
});
afterAll(() => Promise.all([service.stop(), provider.stop()]));

test("it is valid OpenAPI, with references that resolve and ids that differ", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.resolveRefs().paths["/v1/decide"]).toHaveProperty(
    "post.responses.200.content.application/json.schema.properties.allow",
  );
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test("each operation asks for a token exactly where the document says so, and forbids caching and sniffing", async () => {
  for (const { method, path, security } of [...operations, { method: "get", path: "/none", security: [] }]) {
    const url = service.url + path.replace(/\{\w+\}/g, "x");
    const { status, headers, body } = await fetch(url, { method, redirect: "manual" });
    await body?.cancel();
    expect([url, status === 401, ...commonHeaders(headers)]).toEqual([url, security.length > 0, ...COMMON]);
  }
});

test.each([
  ["GET", "/healthz/?probe=1", 200],
  ["HEAD", "/healthz", 200],
  ["GET", "/console", 200],
  ["GET", "/console/..%2Fpages.ts", 404],
  ["GET", "/v1/decide", 404],
  ["GET", "/v1/decisions?tool=", 200],
  ["GET", "/v1/decisions/%zz", 400],
  ["GET", "/v1/tokens?role=admin", 400],
])("%s %s is a %i", async (method, path, status) => {
  const headers = { authorization: `Bearer ${service.adminToken}` };
  const response = await fetch(service.url + path, { method, headers });
  await response.arrayBuffer();
  expect(response.status).toBe(status);
});

test("request schemas carry their fields and rules", () => {
  const { post, get } = document.paths["/v1/tokens"];
  expect(post.requestBody.content["application/json"].schema.properties.role.enum).toContain("enforcer");
  expect(get.description).toBe("Roles: admin.");
  expect(document.paths["/v1/decisions"].get.parameters.map(({ name }) => name)).toContain("cursor");
});

describe("real requests and answers fit their schemas, with no field left undescribed", () => {
  const succeeded = new Set();
  const mismatches = [];
  afterEach(() => expect(mismatches.splice(0)).toEqual([]));
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true }));
  const closed = (schema) =>
    JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"api#/components'), (_key, value) =>
      value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
    );
  const faults = ({ schema = {} }, value) => (ajv.validate(closed(schema), value) ? [] : ajv.errors);
  beforeAll(() => ajv.addSchema(closed({ components: document.components }), "api"));

  /** `name` is an operation, such as `get /v1/tokens/{id}`. `at` is its parameter, and `search` its query. */
  async function call(
    name,
    body,
    { status = 200, token = service.adminToken, at, search = "", cookie } = {},
  ) {
    const [method, path] = name.split(" ");
    const { requestBody, responses } = document.paths[path][method];
    const isArchive = ArrayBuffer.isView(body);
    const sentType = isArchive ? "application/gzip" : "application/json";
    const response = await fetch(service.url + path.replace(/\{\w+\}/, at) + search, {
      method,
      redirect: "manual",
      headers: { authorization: `Bearer ${token}`, "content-type": sentType, ...(cookie && { cookie }) },
      body: isArchive ? body : JSON.stringify(body),
    });
    const type = response.headers.get("content-type")?.split(";")[0];
    const text = await response.text();
    const answer = /[/+]json$/.test(type) ? JSON.parse(text) : text;
    expect({ name, status: response.status, answer }).toMatchObject({ name, status });
    expect(commonHeaders(response.headers)).toEqual(COMMON);
    if (body)
      expect([name, faults(requestBody.content[sentType], body).length > 0]).toEqual([name, status === 400]);
    const { content } = responses[status < 400 ? status : "default"];
    if (type) mismatches.push(...faults(content[type], answer).map((fault) => ({ name, ...fault })));
    else expect(content).toBeUndefined();
    if (status < 400) succeeded.add(name);
    return status === 302 ? response.headers : answer;
  }

  const who = { subject: { id: "u-1", roles: ["clerk"] }, environment: { server: "mail" } };
  const asks = (name, to) => ({ ...who, action: { name, arguments: { to } }, resource: { type: "letter" } });

  test("native calls", async () => {
    const token = await service.token("enforcer", { tenant: "acme" });
    const post = (path, body, status) => call(`post ${path}`, body, { token, status });
    const { decisionId, ticket } = await post("/v1/decide", asks("send", "a"));
    await post("/v1/redeem", { ticket });
    await post("/v1/complete", { decisionId, status: "ok", result: { password: "x".repeat(20) } });
    const requests = [asks("send", "a"), asks("send", "b"), asks("pay", "a")];
    const { decisions } = await post("/v1/decide/batch", { requests });
    expect(decisions).toMatchObject([{ previous: {} }, { retryAt: expect.any(String) }, { approval: {} }]);
    const { completions } = await post("/v1/complete/batch", { requests: [{ decisionId, status: "ok" }] });
    expect(completions).toMatchObject([{ error: { code: "already_completed" } }]);
    await post("/v1/screen", { text: "plain" });
    await post("/v1/tools/filter", { ...who, tools: [{ name: "send" }] });
    await post("/v1/paths", asks("send", "a"));
    await post("/v1/sandbox", asks("send", "a"));
    await post("/v1/decide", { ...who, action: {} }, 400);
    await post("/v1/redeem", { ticket }, 409);
    await call("get /v1/decisions/{id}", undefined, { at: decisionId });
    await call("post /v1/decisions/{id}/try", undefined, { at: decisionId });
    await call("post /v1/try", asks("pay", "a"));
  });

  test("approvals, blocks and tokens", async () => {
    const { id, token } = await call("post /v1/tokens", {
      role: "approver",
      subject: { id: "m-1", roles: ["manager"] },
    });
    for (const verb of ["approve", "refuse"]) {
      const { approval } = await call("post /v1/decide", asks("pay", verb));
      await call(`post /v1/approvals/{id}/${verb}`, { note: "seen" }, { token, at: approval.id });
      await call("get /v1/approvals/{id}", undefined, { token, at: approval.id });
    }
    const { approval } = await call("post /v1/decide", asks("pay", "last"));
    await call("post /v1/approvals/{id}/approve", { for: "1h" }, { token, at: approval.id });
    await call("post /v1/approvals/{id}/end", {}, { token, at: approval.id });
    await call("get /v1/whoami", undefined, { token });
    await call("delete /v1/tokens/{id}", undefined, { at: id, status: 204 });
    const { decisionId } = await call("post /v1/decide", asks("pay", "approve"));
    await call("post /v1/decisions/{id}/release", undefined, { at: decisionId });
    const block = await call("post /v1/blocks", { tool: "send", reason: "a drill", for: "1h" });
    await call("get /v1/blocks");
    await call("delete /v1/blocks/{id}", undefined, { at: block.id, status: 204 });
  });

  test("bundles", async () => {
    const second = packBundle({ servers, grants: [] }, { revision: "second" });
    await call("post /v1/bundles", second, { search: "?mode=verify" });
    await call("post /v1/bundles", second, { search: "?mode=shadow" });
    await call("post /v1/decide", asks("pay", "shadowed"));
    await call("get /v1/shadow");
    await call("delete /v1/shadow", undefined, { status: 204 });
    await call("post /v1/replay", second);
    await call("get /v1/bundles/active");
    await call("get /v1/bundles/{revision}/diff", undefined, { at: "second" });
    await call("post /v1/bundles/{revision}/activate", undefined, { at: "second" });
    await call("post /v1/bundles/rollback");
  });

  test("sign-in", async () => {
    const [verifier, challenge] = ["a", "ypeBEsobvcr6wjGzmiPcTaeG7_gUfE5yuYB3ha_uSLs"];
    async function signIn() {
      const search = `?port=1024&state=${challenge}&challenge=${challenge}`;
      const started = await call("get /auth/sign-in", undefined, { search, status: 302 });
      const agent = await request.newContext();
      let url = `${(await agent.get(started.get("location"))).url()}?account=u-2`;
      while (!url.includes("/auth/callback"))
        url = (await agent.get(url, { maxRedirects: 0 })).headers().location;
      const back = { search: new URL(url).search, cookie: started.get("set-cookie"), status: 302 };
      const finished = await call("get /auth/callback", undefined, back);
      const code = new URL(finished.get("location")).searchParams.get("code");
      return call("post /auth/code", { code, verifier });
    }
    await call("post /v1/sign-out", undefined, { token: (await signIn()).token, status: 204 });
    await signIn();
    const { sessions } = await call("get /v1/sessions");
    await call("delete /v1/sessions/{id}", undefined, { at: sessions[0].id });
    await signIn();
    await call("delete /v1/sessions", undefined, { search: "?subject=u-2" });
    const { device } = await call("post /auth/device", {});
    await call("post /auth/device/poll", { device });
    await call("get /auth/callback", undefined, { status: 400 });
  });

  test("the record, and whatever else takes no parameter", async () => {
    await call("get /", undefined, { status: 302 });
    await call("get /console/{path}", undefined, { at: "app/main.js" });
    for (const { method, path } of operations) {
      if (method === "get" && !path.includes("{") && !succeeded.has(`get ${path}`)) await call(`get ${path}`);
    }
    await call("get /v1/audit/usage");
    await call("post /v1/audit/feed", { since: "1h" });
    await call("post /v1/audit/verify", {});
    await call("post /v1/audit/erase", { subject: "u-1" });
    await call("get /v1/decisions");
    await call("post /v1/audit/prune", { before: "400d" });
    await call("post /v1/audit/prune", { payloadsBefore: "400d" });
  });

  test("AuthZEN and OPA's API", async () => {
    const entity = { type: "user", id: "u-1" };
    const evaluation = { subject: entity, action: { name: "send" }, resource: entity };
    await call("post /access/v1/evaluation", evaluation);
    await call("post /access/v1/evaluations", { evaluations: [evaluation] });
    await call("post /", {}, { status: 403 });
    const main = "package system\n\nmain := true\n";
    await service.push(opaBundle({ "main.rego": main }, { entrypoints: ["system/main"], revision: "third" }));
    await call("post /", {});
    await call("post /v1/data/{path}", {}, { at: "system/main" });
    await call("get /v1/data/{path}", undefined, { at: "system/main", search: "?input=1&pretty" });
    await call("post /v1/batch/data/{path}", { inputs: { a: 1 } }, { at: "system/main" });
  });

  test("no operation is left out above", () => {
    const names = operations.map(({ method, path }) => `${method} ${path}`);
    expect(names.filter((name) => !succeeded.has(name))).toEqual([]);
  });
});
