// The same requests go to OPA's server and to the service.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { OPAClient } from "@open-policy-agent/opa";
import { parse } from "lossless-json";
import { opaBundle } from "../support/bundles.js";
import { repository } from "../support/files.js";
import { startService } from "../support/service.js";
import { startOpa } from "./peer.js";

const files = {
  "authz.rego": readFileSync(join(repository, "bundles/examples/first-policy/authz.rego")),
  "probe.rego": `package probe
echo := input
torn := 1 if input.torn
torn := 2 if input.torn
large if input.n > 9007199254740992
`,
  "system.rego": `package system\nmain := {"hello": input.name}\n`,
};

let opa, service, headers;
beforeAll(async () => {
  const bundle = opaBundle(files, { entrypoints: ["probe", "system/main"] });
  [opa, service] = await Promise.all([startOpa(files), startService({ bundle })]);
  headers = { authorization: `Bearer ${await service.token("enforcer")}` };
});
afterAll(() => Promise.all([opa.stop(), service.stop()]));

async function answerOf({ url }, method, path, body, more?) {
  const response = await fetch(url + path, { method, body, headers: { ...headers, ...more } });
  const { decision_id, ...answer } = parse(await response.text());
  // An error's wording is each server's own.
  return {
    status: response.status,
    type: response.headers.get("content-type"),
    answer: answer.code ?? answer,
  };
}

const ECHO = "/v1/data/probe/echo";
const NESTED = '{"input":{"a":{"list":[10,{"b":null}]},"x/y":1,"é":2}}';

test.each([
  ...["false", "0", '""', "[]", "null", '{"a":1,"a":2}', '"\\u0000 \\u00e9 <&>"', "1.0"].map((input) => [
    "POST",
    ECHO,
    `{"input": ${input}}`,
  ]),
  ...[
    "",
    "{}",
    "null",
    '{"Input":1}',
    '{"input":1,"input":2,"other":3}',
    "[1]",
    "{bad",
    '{"input":1e999',
  ].map((body) => ["POST", ECHO, body]),
  ["POST", ECHO, '{"input":[12345678901234567890123,0.10000000000000000001,1E+2]}'],
  ["POST", "/v1/data/probe/large", '{"input":{"n":9007199254740993}}'],
  ["POST", "/v1/data/probe/large", '{"input":{"n":9007199254740992}}'],
  ...["a", "a/list/0", "a/list/1/b", "a/list/2", "a/list/length", "a/constructor", "x%2Fy", "%C3%A9"].map(
    (rest) => ["POST", `${ECHO}/${rest}`, NESTED],
  ),
  ["POST", "/v1/data/probe", NESTED],
  ["POST", "/v1/data/probe/torn", '{"input":{"torn":true}}'],
  ["POST", `${ECHO}?pretty=true`, NESTED],
  ["POST", "/", '{"name":"x"}'],
  ["POST", "/", "{}"],
  ...["", "?input=null", "?input=%7B%22a%22%3A1.50%7D", "?input=1&input=2", "?input=x", "?input="].map(
    (query) => ["GET", ECHO + query, undefined],
  ),
  ["GET", "/health", undefined],
  ["GET", "/health?bundles", undefined],
])("%s %s %s", async (method, path, body) => {
  expect(await answerOf(service, method, path, body)).toEqual(await answerOf(opa, method, path, body));
});

test("a body in gzip", async () => {
  const ask = (server) => answerOf(server, "POST", ECHO, gzipSync(NESTED), { "content-encoding": "gzip" });
  expect(await ask(service)).toEqual({ ...(await ask(opa)), status: 200 });
});

describe("OPA's client", () => {
  const both = (use) => Promise.all([service, opa].map(({ url }) => use(new OPAClient(url, { headers }))));

  test("gets the first policy's answers, one at a time and in a batch", async () => {
    const inputs = ["read_file", "query_database", "delete_file"].flatMap((tool) =>
      ["admin", "analyst", "intern"].flatMap((role) =>
        ["internal", "critical", undefined].map((sensitivity) => ({
          tool,
          user: { role },
          resource: { sensitivity },
          timestamp: "2030-01-15T03:00:00Z",
        })),
      ),
    );
    const [ours, theirs] = await both((client) =>
      Promise.all(inputs.map((input) => client.evaluate("mcp/authz/allow", input))),
    );
    expect(ours).toEqual(theirs);
    expect(new Set(ours)).toEqual(new Set([true, false]));
    const batch = await new OPAClient(service.url, { headers }).evaluateBatch("mcp/authz/allow", {
      ...inputs,
    });
    expect(batch).toEqual({ ...theirs });
  });

  test("gets a value with no input, an undefined one and the default decision", async () => {
    expect(await both((client) => client.evaluate("mcp/authz/allow"))).toEqual([false, false]);
    expect(await both((client) => client.evaluate("no/such/rule", {}))).toEqual([undefined, undefined]);
    expect(await both((client) => client.evaluateDefault({ name: "x" }))).toEqual([
      { hello: "x" },
      { hello: "x" },
    ]);
  });

  test("throws the same error for a rule that fails", async () => {
    const thrown = await both((client) =>
      client.evaluate("probe/torn", { torn: true }).catch((error) => error),
    );
    expect(thrown).toMatchObject([1, 2].map(() => ({ name: "ServerError", code: "internal_error" })));
  });
});
