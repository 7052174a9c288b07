// Each limit, at it and one past it, on a service whose heap is capped.
import { once } from "node:events";
import http2 from "node:http2";
import { connect } from "node:net";
import { gunzipSync } from "node:zlib";
import { Octroi } from "../../clients/typescript/src/index.js";
import { opaBundle, regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";
import { MEMORY_CAP } from "./site.js";

const MIB = 1024 * 1024;
// The others are the defaults. `opa build` would take most of a minute over this one's.
const BUNDLE_BYTES = 2 * MIB;
const SLOW = "count([1 | some _ in numbers.range(1, 5000); some _ in numbers.range(1, 5000); false]) == 0";
const RULES = `allow if input.tool == "quick"\nallow if { input.tool == "slow"; ${SLOW} }`;

const call = (args = {}, name = "quick") => ({ subject: { id: "u" }, action: { name, arguments: args } });
const nested = (levels) => (levels === 1 ? {} : { in: nested(levels - 1) });
/** The JSON of `make(padding)`, of exactly so many bytes. */
const ofSize = (bytes, make) => JSON.stringify(make("x".repeat(bytes - JSON.stringify(make("")).length)));

let service;
beforeAll(
  async () =>
    void (service = await startService({
      bundle: regoBundle(RULES),
      env: MEMORY_CAP,
      config: { limits: { bundle_bytes: BUNDLE_BYTES } },
    })),
);
afterAll(() => service.stop());

const post = (path, body) => service.api("POST", path, { body });
const allowed = async () => (await service.decide(call())).decisionId;

test.each([
  [
    "1 MiB for a request",
    MIB,
    413,
    (bytes) =>
      post(
        "/v1/decide",
        ofSize(bytes, (pad) => call({ pad })),
      ),
  ],
  ["64 levels for a request", 64, 400, (levels) => post("/v1/decide", call(nested(levels - 2)))],
  [
    "1,000 items for a batch",
    1000,
    400,
    (count) => post("/v1/decide/batch", { requests: Array(count).fill(call()) }),
  ],
  [
    "8 MiB for a batch",
    8 * MIB,
    413,
    (bytes) => {
      const others = Array(8).fill(call({ pad: "x".repeat(1_000_000) }));
      return post(
        "/v1/decide/batch",
        ofSize(bytes, (pad) => ({ requests: [...others, call({ pad })] })),
      );
    },
  ],
  [
    "16 MiB for Complete",
    16 * MIB,
    413,
    async (bytes) => {
      const decisionId = await allowed();
      return post(
        "/v1/complete",
        ofSize(bytes, (result) => ({ decisionId, status: "ok", result })),
      );
    },
  ],
  [
    "16 MiB for Screen",
    16 * MIB,
    413,
    (bytes) =>
      post(
        "/v1/screen",
        ofSize(bytes, (text) => ({ text })),
      ),
  ],
])("%s", async (_, limit, refusal, send) => {
  expect([(await send(limit)).status, (await send(limit + 1)).status]).toEqual([200, refusal]);
});

test("16 MiB for a gRPC message", async () => {
  const client = new Octroi({ url: service.grpcUrl, token: service.adminToken, timeoutMs: 20_000 });
  // The field's tag and length take five bytes.
  const screen = (bytes) => client.screen({ text: "x".repeat(bytes - 5) });
  expect((await screen(16 * MIB)).truncated).toBe(true);
  await expect(screen(16 * MIB + 1)).rejects.toMatchObject({ code: "too_large" });
  client.close();
});

test("the size of an unpacked bundle", async () => {
  const files = (pad) => ({
    "authz.rego": `package mcp.authz\n${RULES}`,
    "data.json": JSON.stringify({ pad }),
  });
  const bare = gunzipSync(opaBundle(files(""))).length;
  // An archive grows by blocks of 512 bytes.
  const push = (bytes) => post("/v1/bundles", opaBundle(files("x".repeat(bytes - bare))));
  expect((await push(BUNDLE_BYTES + 512)).body.code).toBe("bundle_too_large");
  expect(await push(BUNDLE_BYTES)).toMatchObject({ status: 200 });
});

test("an evaluation that runs past its time is a deny, and spoils no other", async () => {
  const { body } = await post("/v1/decide/batch", { requests: [call(), call({}, "slow"), call()] });
  expect(body.decisions.map(({ reasons }) => reasons[0].code)).toEqual([
    "granted",
    "policy_error",
    "granted",
  ]);
});

test("unfinished gRPC messages count against their token's share, and no other's", async () => {
  const session = http2.connect(service.grpcUrl.replace("grpc", "http"), { maxSessionMemory: 1000 });
  const headers = {
    ":method": "POST",
    ":path": "/octroi.v1.DecisionService/Screen",
    "content-type": "application/grpc",
    authorization: `Bearer ${await service.token("enforcer")}`,
  };
  const unfinished = Buffer.alloc(15 * MIB);
  unfinished.writeUInt32BE(16 * MIB, 1);
  const answers = Array.from({ length: 8 }, () => {
    const stream = session.request(headers).on("error", () => {});
    stream.write(unfinished);
    return new Promise((resolve) => stream.on("response", resolve));
  });
  expect((await Promise.race(answers))["octroi-code"]).toBe("overloaded");
  expect((await service.decide(call())).allow).toBe(true);

  session.destroy();
  const token = headers.authorization.slice("Bearer ".length);
  const body = { text: "x".repeat(15 * MIB) };
  await eventually(() => service.ok("POST", "/v1/screen", { body, token }));
});

test("a listing is refused if its subject, repeated for each item, would pass 32 MiB", async () => {
  const subject = { id: "u", properties: { pad: "x".repeat(MIB) } };
  const { status, body } = await post("/v1/tools/filter", {
    subject,
    tools: Array(32).fill({ name: "quick" }),
  });
  expect([status, body.detail]).toEqual([
    413,
    expect.stringContaining("subject and environment in each item"),
  ]);
});

describe("repeats of a call with a large result", () => {
  const result = "a line\n".repeat(31_000);
  const keyed = { ...call(), idempotencyKey: "once" };
  const requests = Array(40).fill(keyed);
  beforeAll(async () => {
    const { decisionId } = await service.decide(keyed);
    await post("/v1/complete", { decisionId, status: "ok", result });
  });

  test("fill a batch's answer only up to 8 MiB, and the rest are refused by name", async () => {
    const { decisions } = (await post("/v1/decide/batch", { requests })).body;
    const answers = decisions.map(({ reasons, previous }) => [reasons[0].code, previous.result === result]);
    expect(answers.sort()).toEqual([
      ...Array(7).fill(["answer_too_large", false]),
      ...Array(33).fill(["duplicate", true]),
    ]);
  });

  test("all reach the client, and gRPC gives the token's share back", async () => {
    const client = new Octroi({ url: service.grpcUrl, token: service.adminToken, timeoutMs: 60_000 });
    try {
      for (let round = 0; round < 8; round++) {
        const decisions = await Promise.all(requests.map((request) => client.decide(request)));
        expect(decisions.filter(({ previous }) => previous?.result === result)).toHaveLength(40);
      }
    } finally {
      client.close();
    }
  });

  test("count against their token's share, and no other's, while nobody reads them", async () => {
    const token = await service.token("enforcer");
    const body = JSON.stringify({ requests });
    const head = `POST /v1/decide/batch HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${token}\r\n`;
    const ask = () => service.api("POST", "/v1/decide/batch", { body, token });
    const sockets = Array.from({ length: 8 }, () => connect(Number(new URL(service.url).port), "127.0.0.1"));
    for (const socket of sockets) {
      socket.write(`${head}Content-Length: ${body.length}\r\n\r\n${body}`);
      await once(socket, "readable");
    }
    expect((await ask()).body.code).toBe("overloaded");
    expect((await service.decide(keyed)).previous.result).toHaveLength(result.length);

    for (const socket of sockets) socket.destroy();
    await eventually(async () => expect((await ask()).body.decisions[0].reasons[0].code).toBe("duplicate"));
  });
});

test("a gRPC connection that says nothing is closed", async () => {
  const strict = await startService({ config: { limits: { receive: "300ms" } } });
  const socket = connect(Number(new URL(strict.grpcUrl).port), "127.0.0.1").resume();
  await once(socket, "close");
  expect(socket.readableEnded).toBe(true);
  expect(await strict.stop()).toBe(0);
});
