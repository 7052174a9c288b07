// The client against servers that misbehave.
import { Octroi } from "../../clients/typescript/src/index.js";
import { freePort } from "../support/ports.js";
import { serveLoopback } from "./loopback.js";

const request = (args = {}) => ({ subject: { id: "u-17" }, action: { name: "read", arguments: args } });
const allow = { decisionId: "d-1", allow: true, reasons: [], expiresAt: "2999-01-01T00:00:00Z" };
const echo = (_, body) => {
  const answer = ({ action }) => ({ ...allow, arguments: action.arguments });
  return body.requests ? { decisions: body.requests.map(answer) } : answer(body);
};
const denied = (code, message = "") => ({
  decisionId: "",
  allow: false,
  reasons: [{ code, message: expect.stringContaining(message) }],
});

const servers = [];
afterAll(() => servers.forEach((server) => server.close()));

async function clientOf(handlers, options) {
  const started = await Promise.all([handlers].flat().map(serveLoopback));
  servers.push(...started);
  return [new Octroi({ url: started.map(({ url }) => url), token: "t", ...options }), ...started];
}

const answering = (status, body) => (_, __, response) => void response.writeHead(status).end(body);

test.each([
  ["no JSON", answering(200, "<html>")],
  ["null", answering(200, "null")],
  ["an allow with an error status", answering(500, JSON.stringify(allow))],
  ["a redirect", answering(307, JSON.stringify(allow))],
  ["a string for allow", () => ({ ...allow, allow: "true" })],
  ["an allow with no id", () => ({ ...allow, decisionId: "" })],
  ["an allow with no expiry", () => ({ ...allow, expiresAt: undefined })],
  ["a list for arguments", () => ({ ...allow, arguments: [] })],
  ["a deny with no reason", () => ({ ...allow, allow: false })],
  ["a cut connection", (request) => void request.destroy()],
  ["half an answer", (_, __, response) => void response.write("{", () => response.destroy())],
  ["an answer that never ends", (_, __, response) => void response.write("{")],
  ["silence", () => {}],
])("%s is a deny, alone and in a batch", async (_, handler) => {
  const [client] = await clientOf(handler, { timeoutMs: 100 });
  expect(await client.decide(request())).toEqual(denied("unavailable"));
  const decisions = await Promise.all([client.decide(request()), client.decide(request())]);
  expect(decisions).toEqual([denied("unavailable"), denied("unavailable")]);
});

test("a batch answered with the wrong number of decisions is denied whole", async () => {
  const [client] = await clientOf(() => ({ decisions: [allow] }));
  const decisions = await Promise.all([client.decide(request()), client.decide(request())]);
  expect(decisions).toEqual([denied("unavailable"), denied("unavailable")]);
});

test("the other calls reject a malformed answer", async () => {
  const [client] = await clientOf(() => ({ result: "unscreened" }));
  const calls = [client.complete({}), client.screen({}), client.filterTools({}), client.redeem("t")];
  await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ code: "unavailable" })));
});

test("calls of one tick share batches within the limits, and each gets its own answer", async () => {
  const [client, server] = await clientOf(echo);
  const sent = Array.from({ length: 2500 }, (_, n) => ({ n, pad: n < 20 ? "€".repeat(200_000) : "" }));
  const decisions = await Promise.all(sent.map((args) => client.decide(request(args))));
  expect(decisions.map((decision) => decision.arguments.n)).toEqual(sent.map(({ n }) => n));
  expect(server.requests.length).toBeLessThan(10);
  for (const { body, raw } of server.requests) {
    expect(body.requests.length).toBeLessThanOrEqual(1000);
    expect(Buffer.byteLength(raw)).toBeLessThan(8 << 20);
  }
});

test.each([
  [47, [47]],
  [49, [24, 25]],
])("%i calls of an idle client go in batches of %j, every time", async (calls, sizes) => {
  const [client, server] = await clientOf(echo);
  for (let turn = 0; turn < 2; turn++) {
    await Promise.all(Array.from({ length: calls }, () => client.decide(request())));
    const batches = server.requests.splice(0);
    expect(batches.map(({ body }) => body.requests.length).sort()).toEqual(sizes);
  }
});

test("a request is sent as it was when decide was called", async () => {
  const [client] = await clientOf(echo);
  const args = { n: 1 };
  const decision = client.decide(request(args));
  args.n = 2;
  expect((await decision).arguments).toEqual({ n: 1 });
});

test("failover keeps the request's id, and stays with the replica that answered", async () => {
  const [, ...replicas] = await clientOf([answering(503, "{}"), answering(429, "{}"), () => {}, echo]);
  const url = [`http://127.0.0.1:${await freePort()}`, ...replicas.map(({ url }) => url)].join(", ");
  const client = new Octroi({ url, token: "t", timeoutMs: 2000 });
  expect((await client.decide(request())).allow).toBe(true);
  expect((await client.decide(request())).allow).toBe(true);
  const ids = replicas.map(({ requests }) => requests.map(({ body }) => body.requestId));
  const [first, second] = ids[3];
  expect(ids).toEqual([[first], [first], [first], [first, second]]);
  expect(second).not.toBe(first);
});

test("a lone replica is asked again after a lost answer, with the same id", async () => {
  let calls = 0;
  const [client, { requests }] = await clientOf((incoming, body) =>
    calls++ ? echo(incoming, body) : void incoming.socket.destroy(),
  );
  expect((await client.decide(request())).allow).toBe(true);
  expect(requests[1].body).toEqual(requests[0].body);
});

test("a refusal is not tried elsewhere", async () => {
  const [client, , second] = await clientOf([
    answering(401, '{"code":"invalid_token","detail":"bad token"}'),
    echo,
  ]);
  expect(await client.decide(request())).toEqual(denied("invalid_token", "bad token"));
  expect(second.requests).toEqual([]);
});

test("a pooled connection that the service closed is replaced", async () => {
  const used = new Set();
  const [client] = await clientOf((incoming, body) => {
    if (used.has(incoming.socket)) return void incoming.socket.destroy();
    used.add(incoming.socket);
    return echo(incoming, body);
  });
  for (let call = 0; call < 3; call++) expect((await client.decide(request())).allow).toBe(true);
});

const cycle = {};
cycle.self = cycle;

test.each([
  [{ n: NaN }, "/action/arguments/n cannot be carried exactly: NaN"],
  [{ list: [1, -Infinity] }, "/action/arguments/list/1 cannot be carried exactly: -Infinity"],
  [{ n: 1n }, "/n cannot be carried exactly: BigInt"],
  [{ list: [undefined] }, "/list/0 cannot be carried exactly: Undefined"],
  [{ when: new Date() }, "/when cannot be carried exactly: Date"],
  [{ set: new Set([1]) }, "/set cannot be carried exactly: Set"],
  [{ run() {} }, "/run cannot be carried exactly: Function"],
  [{ inner: { toJSON: () => 1 } }, "/inner cannot be carried exactly"],
  [cycle, "nested too deeply"],
])("a value that JSON would change is denied by name: %#", async (args, message) => {
  const [client] = await clientOf(echo);
  const [bad, good] = await Promise.all([client.decide(request(args)), client.decide(request())]);
  expect(bad).toEqual(denied("invalid_request", message));
  expect(good.allow).toBe(true);
});

test("decide never throws", async () => {
  const [client] = await clientOf(answering(400, "{}"));
  const trap = Object.defineProperty({}, "action", { enumerable: true, get: () => JSON.parse("{") });
  for (const bad of [undefined, null, 7, trap]) expect((await client.decide(bad)).allow).toBe(false);
});

test.each([
  [{ url: undefined, token: "t" }, "`url`"],
  [{ url: "localhost:8750", token: "t" }, "must start with http://"],
  [{ url: "http://127.0.0.1:1", token: "" }, "`token`"],
  [{ url: "http://127.0.0.1:1", token: "t", timeoutMs: NaN }, "`timeoutMs`"],
])("bad options are named at once: %j", (options, message) => {
  expect(() => new Octroi(options)).toThrow(message);
});
