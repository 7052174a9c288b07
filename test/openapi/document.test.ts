import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { createApp } from "../../server/api/http/app.js";
import { packBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";

const schema = { type: "object", properties: { to: { type: "string" } } };
const tools = Object.fromEntries(
  ["send", "pay"].map((name) => [name, { capability: name, kind: "write", schema, dedupe: "1h" }]),
);
const grants = [
  { id: "send", roles: ["clerk"], capabilities: ["send"], budget: { calls: 1, per: "1h" } },
  { id: "pay", roles: ["clerk"], capabilities: ["pay"], approval: { roles: ["manager"] } },
];

let service, document, operations;
beforeAll(async () => {
  service = await startService({ bundle: packBundle({ servers: { mail: { owner: "it", tools } }, grants }) });
  document = await service.ok("GET", "/openapi.json", { token: null });
  operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
});
afterAll(() => service.stop());

test("it is valid OpenAPI, with references that resolve and ids that differ", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.resolveRefs().paths["/v1/decide"]).toHaveProperty(
    "post.responses.200.content.application/json.schema.properties.allow",
  );
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test("it lists the routes that the app has, and no others", () => {
  const routed = createApp({}).router.stack.flatMap(({ route }) =>
    route ? Object.keys(route.methods).map((method) => `${method} ${route.path}`) : [],
  );
  const inBraces = (route) => route.replace(/:(\w+)/g, "{$1}").replace(/\{\/\*(\w+)\}/, "/{$1}");
  expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(
    routed.map(inBraces).sort(),
  );
});

test("each operation is served, and asks for a token exactly where the document says so", async () => {
  for (const { method, path, security } of operations) {
    const { status } = await service.api(method.toUpperCase(), path.replace(/\{\w+\}/g, "x"), {
      token: null,
    });
    expect([method, path, status]).toEqual([method, path, security.length > 0 ? 401 : 200]);
  }
});

test("request schemas carry their fields and rules", () => {
  const { post, get } = document.paths["/v1/tokens"];
  expect(post.requestBody.content["application/json"].schema.properties.role.enum).toContain("enforcer");
  expect(get.description).toBe("Roles: admin.");
  expect(document.paths["/v1/decisions"].get.parameters.map(({ name }) => name)).toContain("cursor");
});

test("real requests and answers fit their schemas, with no field left undescribed", async () => {
  const closed = JSON.parse(JSON.stringify(document), (_key, value) =>
    value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
  );
  const ajv = addFormats(new Ajv2020({ strict: false }));
  const faults = (content, value) => {
    const [{ schema }] = Object.values(content);
    return ajv.validate({ ...schema, components: closed.components }, value) ? [] : ajv.errors;
  };
  const token = await service.token("enforcer", { tenant: "acme" });
  async function call(path, body, status = 200) {
    const { requestBody, responses } = closed.paths[path].post;
    const answer = await service.api("POST", path, { body, token });
    expect([answer.status, faults(requestBody.content, body).length > 0]).toEqual([status, status === 400]);
    expect(faults((responses[status] ?? responses.default).content, answer.body)).toEqual([]);
    return answer.body;
  }

  const who = { subject: { id: "u-1", roles: ["clerk"] }, environment: { server: "mail" } };
  const asks = (name, to) => ({ ...who, action: { name, arguments: { to } }, resource: { type: "letter" } });
  const { decisionId, ticket } = await call("/v1/decide", asks("send", "a"));
  await call("/v1/redeem", { ticket });
  await call("/v1/complete", { decisionId, status: "ok", result: { password: "x".repeat(20) } });
  const requests = [asks("send", "a"), asks("send", "b"), asks("pay", "a")];
  const { decisions } = await call("/v1/decide/batch", { requests });
  expect(decisions).toMatchObject([{ previous: {} }, { retryAt: expect.any(String) }, { approval: {} }]);
  const again = { decisionId, status: "ok" };
  const { completions } = await call("/v1/complete/batch", { requests: [again] });
  expect(completions).toMatchObject([{ error: { code: "already_completed" } }]);
  await call("/v1/screen", { text: "plain" });
  await call("/v1/tools/filter", { ...who, tools: [{ name: "send" }] });
  await call("/v1/decide", { ...who, action: {} }, 400);
  await call("/v1/redeem", { ticket }, 409);

  const entity = { type: "user", id: "u-1" };
  const evaluation = { subject: entity, action: { name: "send" }, resource: entity };
  await call("/access/v1/evaluation", evaluation);
  await call("/access/v1/evaluations", { evaluations: [evaluation] });
  await call("/", {}, 403);
});
