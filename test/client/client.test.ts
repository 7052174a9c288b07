// One suite over every transport, against the service.
import { randomUUID } from "node:crypto";
import { execute, Octroi } from "../../clients/typescript/src/index.js";
import { analyst, canary, deskSettings, text } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { freePort } from "../support/ports.js";
import { startService } from "../support/service.js";
import { makeCertificate } from "./certificates.js";
import { relayTo } from "./loopback.js";

const [own, caller] = [makeCertificate(), makeCertificate()];
const tls = { ca: own.cert, cert: caller.cert, key: caller.key };
const services = {};
let token;

beforeAll(async () => {
  services.plain = await startService({ bundle: packBundle(deskSettings()) });
  const args = ["--tls-cert", own.certFile, "--tls-key", own.keyFile, "--tls-client-ca", caller.certFile];
  services.secure = await startService({ databaseUrl: services.plain.databaseUrl, args });
  token = await services.plain.token("enforcer");
});
afterAll(() => Promise.all(Object.values(services).map((service) => service.stop())));

const call = (name, args, more) => ({
  subject: analyst,
  action: { name, arguments: args },
  environment: { server: "desk" },
  ...more,
});
const reasonOf = (decision) => decision.reasons[0].code;

describe.each([
  ["plain", "url"],
  ["plain", "grpcUrl"],
  ["secure", "url"],
  ["secure", "grpcUrl"],
])("%s %s", (service, field) => {
  let client, url;
  beforeAll(() => {
    url = services[service][field];
    client = new Octroi({ url, token, tls });
  });
  afterAll(() => client.close());

  test("an allow has the normalized arguments, and a deny its reason; both are on record", async () => {
    const allowed = await client.decide(call("read_file", { path: "/srv/reports/x/../q3.txt" }));
    expect(allowed).toMatchObject({ allow: true, arguments: { path: "/srv/reports/q3.txt" } });
    expect(Date.parse(allowed.expiresAt)).toBeGreaterThan(Date.now());
    const denied = await client.decide(call("shutdown"));
    expect([denied.allow, reasonOf(denied)]).toEqual([false, "no_grant"]);
    expect((await services.plain.record(allowed.decisionId)).allow).toBe(true);
    expect((await services.plain.record(denied.decisionId)).allow).toBe(false);
  });

  test("awkward arguments come back as they were sent", async () => {
    const json =
      '{"bom":"\uFEFFa","empty":{},"max":9007199254740991,"none":null,"nul":"\\u0000","toJSON":[0.1]}';
    expect((await client.decide(call("echo", JSON.parse(json)))).arguments).toEqual(JSON.parse(json));
  });

  test("a bad or oversized request spoils no other", async () => {
    const bad = [
      call("echo", {}, { enviroment: {} }),
      call("echo", {}, { subject: { id: 17 } }),
      call("echo", {}, { subject: { id: "u-17", roles: "analyst" } }),
      call("echo", ["list"]),
      call("echo", JSON.parse(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`)),
      call("echo", { text: "x".repeat(2 << 20) }),
      call("echo", { text: "x".repeat(20 << 20) }),
    ];
    const requests = bad.flatMap((request, n) => [request, call("echo", { n })]);
    const decisions = await Promise.all(requests.map((request) => client.decide(request)));
    expect(decisions.map(reasonOf)).toEqual(bad.flatMap(() => ["invalid_request", "granted"]));
  });

  test("complete screens a result, once", async () => {
    const { decisionId } = await client.decide(call("echo"));
    const screened = await client.complete({ decisionId, status: "ok", result: text(`key ${canary}`) });
    expect(screened).toMatchObject({ truncated: false, redactions: [{ count: 1 }] });
    expect(screened.result.content[0].text).toMatch(/^key (?!canary-)/);
    await expect(client.complete({ decisionId, status: "ok" })).rejects.toMatchObject({
      code: "already_completed",
      remedy: "stop",
    });
  });

  test("a result past the limit is refused as too large", async () => {
    const { decisionId } = await client.decide(call("echo"));
    const completion = client.complete({ decisionId, status: "ok", result: "x".repeat(20 << 20) });
    await expect(completion).rejects.toMatchObject({ code: "too_large", remedy: "mend" });
  });

  test("screen masks text", async () => {
    expect((await client.screen({ text: `key ${canary}` })).text).toMatch(/^key (?!canary-)/);
  });

  test("filterTools keeps what the subject may see, and pins everything", async () => {
    const tools = [{ name: "echo" }, { name: "shutdown" }];
    const filtered = await client.filterTools({ subject: analyst, environment: { server: "desk" }, tools });
    expect(filtered.tools).toEqual([{ name: "echo" }]);
    expect(filtered.pins.map(({ name }) => name)).toEqual(["echo", "shutdown"]);
  });

  test("an executor runs the decided call once, and records how it ended", async () => {
    const [good, bad] = await Promise.all([1, 2].map((n) => client.decide(call("erase", { n }))));
    const ran = [];
    const run = ({ action }) => {
      ran.push(action.arguments.n);
      if (action.arguments.n === 2) throw new Error(`failed with ${canary}`);
      return { erased: true };
    };
    expect(await execute(client, good.ticket, run, { executor: "worker-1" })).toEqual({
      decisionId: good.decisionId,
      status: "ok",
      result: { erased: true },
      withheld: false,
    });
    expect(await execute(client, bad.ticket, run)).toMatchObject({
      status: "error",
      result: expect.stringMatching(/^failed with (?!canary-)/),
    });
    await expect(execute(client, good.ticket, run)).rejects.toMatchObject({ code: "ticket_spent" });
    await expect(execute(client, "forged", run)).rejects.toMatchObject({ code: "unknown_ticket" });
    expect(ran).toEqual([1, 2]);
    expect((await services.plain.record(good.decisionId)).outcome).toMatchObject({ executor: "worker-1" });
  });

  test("a dead replica is passed over, and a bad token is a deny", async () => {
    const dead = url.replace(/\d+$/, await freePort());
    const clients = [{ url: [dead, url] }, { url: dead }, { url, token: "wrong" }].map(
      (options) => new Octroi({ token, tls, ...options }),
    );
    const decisions = await Promise.all(clients.map((other) => other.decide(call("echo"))));
    clients.forEach((other) => other.close());
    expect(decisions.map(reasonOf)).toEqual(["granted", "unavailable", "invalid_token"]);
  });
});

test.each(["url", "grpcUrl"])(
  "%s: an untrusted service and a missing certificate are denies",
  async (field) => {
    for (const partial of [{ ...tls, ca: caller.cert }, { ca: own.cert }]) {
      const client = new Octroi({ url: services.secure[field], token, tls: partial });
      expect(reasonOf(await client.decide(call("echo")))).toBe("unavailable");
      client.close();
    }
  },
);

test("a retry after a lost answer does not lock its own idempotency key", async () => {
  const relay = await relayTo(services.plain.url);
  relay.intercept = (_, forward) => forward().then(() => Promise.reject(new Error("lost")));
  const client = new Octroi({ url: [relay.url, services.plain.url], token });
  const request = call("erase", {}, { idempotencyKey: randomUUID() });
  expect(reasonOf(await client.decide(request))).toBe("granted");
  expect(reasonOf(await client.decide(request))).toBe("in_progress");
  expect(relay.requests).toHaveLength(1);
  relay.close();
});
