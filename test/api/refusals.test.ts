import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import { DecideRequest, DecideResponse } from "../../clients/typescript/src/grpc/gen/octroi/v1/decision.js";
import { regoBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";

const MIB = 1 << 20;
const request = (args, more) => ({
  subject: { id: "u-1", roles: [] },
  action: { name: "t", arguments: args },
  ...more,
});
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });
const raw = (args) => `{"subject":{"id":"u-1"},"action":{"name":"t","arguments":${args}}}`;
const encoded = (message) => Buffer.from(DecideRequest.encode(message).finish());

let service, grpc;
beforeAll(async () => {
  service = await startService({
    bundle: regoBundle("allow := true"),
    config: { limits: { receive: "2s", decisions_in_flight: 100 } },
  });
  grpc = new Client(service.grpcUrl.replace("grpc://", ""), credentials.createInsecure());
});
afterAll(async () => {
  grpc.close();
  await service.stop();
});

function overGrpc(bytes, token = service.adminToken) {
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  return new Promise((resolve) =>
    grpc.makeUnaryRequest(
      "/octroi.v1.DecisionService/Decide",
      () => bytes,
      DecideResponse.decode,
      null,
      metadata,
      (error, answer) =>
        resolve(
          error
            ? { status: error.code, code: error.metadata.get("octroi-code")[0], detail: error.details }
            : answer,
        ),
    ),
  );
}
const overHttp = async (body) => (await service.api("POST", "/v1/decide", { body })).body;

describe("both transports", () => {
  test.each([
    ["no action", { subject: { id: "u-1", roles: [] } }, "invalid_request", "/action: required"],
    [
      "an empty id",
      request({}, { subject: { id: "", roles: [] } }),
      "invalid_request",
      "/subject/id: required",
    ],
    [
      "an unknown sensitivity",
      request({}, { resource: { sensitivity: "Critical" } }),
      "invalid_request",
      "/resource/sensitivity",
    ],
    ["an integer past 2^53", request({ id: 2 ** 53 }), "inexact_number", "/action/arguments/id"],
    ["65 levels", request(nested(63)), "too_deep", "64 levels"],
    ["600 levels", request(nested(600)), "too_deep", "64 levels"],
  ])("refuse %s alike", async (_, message, code, cause) => {
    const http = await overHttp(message);
    expect(http).toMatchObject({ status: 400, code, detail: expect.stringContaining(cause) });
    expect(await overGrpc(encoded(message))).toEqual({
      status: status.INVALID_ARGUMENT,
      code,
      detail: http.detail,
    });
  });

  test.each([
    ["64 levels", nested(62)],
    ["just under 1 MiB", { text: "x".repeat(MIB - 100) }],
    [
      "keys that objects inherit",
      JSON.parse('{"__proto__":{"admin":true},"constructor":1,"toJSON":2,"":null}'),
    ],
    [
      "a leading byte-order mark and exact numbers",
      { text: "\ufeffa", numbers: [2 ** 53 - 1, 0.1, 1e-21, -5e-324] },
    ],
  ])("carry %s unchanged", async (_, args) => {
    for (const answer of [await overHttp(request(args)), await overGrpc(encoded(request(args)))]) {
      expect(JSON.stringify(answer.arguments)).toBe(JSON.stringify(args));
    }
  });

  test("refuse just over 1 MiB", async () => {
    const message = request({ text: "x".repeat(MIB) });
    expect(await overHttp(message)).toMatchObject({ status: 413, code: "too_large" });
    expect(await overGrpc(encoded(message))).toMatchObject({
      status: status.RESOURCE_EXHAUSTED,
      code: "too_large",
    });
  });

  test("state the code past gRPC's own limit too", async () => {
    expect(await overGrpc(encoded(request({ text: "x".repeat(17 * MIB) })))).toMatchObject({
      code: "too_large",
    });
  });

  test("refuse an unknown field", async () => {
    expect((await overHttp(request({}, { subject: { id: "u-1", role: "admin" } }))).detail).toContain(
      '"role"',
    );
    const field99 = Buffer.from([0x98, 0x06, 1]);
    expect(await overGrpc(Buffer.concat([encoded(request({})), field99]))).toMatchObject({
      status: status.INVALID_ARGUMENT,
    });
  });
});

describe("HTTP", () => {
  test.each(["9007199254740993", "-12345678901234567890", "0.1234567890123456789012", "1e400", "1E-400"])(
    "refuses the number %s by name",
    async (number) => {
      const answer = await overHttp(raw(`{"note":"\\\\\\" ${number}", "list":[1, ${number}]}`));
      expect(answer).toMatchObject({
        status: 400,
        code: "inexact_number",
        detail: expect.stringContaining("/action/arguments/list/1"),
      });
    },
  );

  test.each([
    ["nothing", ""],
    ["a cut body", '{"subject":'],
    ["a list", "[]"],
    ["bad UTF-8", Buffer.from(raw('{"a":"\xff"}'), "latin1")],
    ["a bare secret", raw('{"password": hunter2hunter2}')],
    ["half a million brackets", raw(`{"a":${"[".repeat(5e5)}${"]".repeat(5e5)}}`)],
  ])("refuses %s", async (_, body) => {
    const answer = await overHttp(body);
    expect(answer.status).toBe(400);
    expect(answer.detail).not.toContain("hunter2");
  });

  test("takes a file as an editor saves it", async () => {
    const saved = `\ufeff${JSON.stringify(request({ a: 1 }), null, "\t").replaceAll("\n", "\r\n")}\r\n`;
    expect((await service.cli(["decide", "-"], { input: saved })).stdout).toMatch(/^allow .*\n {2}granted: /);
  });

  test("refuses a caller that asks for more than its share", async () => {
    const batch = (count) =>
      service.api("POST", "/v1/decide/batch", { body: { requests: Array(count).fill(request({})) } });
    const shed = await batch(51);
    expect([shed.status, shed.headers.get("retry-after")]).toEqual([429, "1"]);
    expect([(await batch(50)).status, (await batch(1001)).status]).toEqual([200, 400]);
  });

  test("times out a connection that is silent, or slow with its headers or its body", async () => {
    const head = `POST /v1/decide HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${service.adminToken}\r\n`;
    const answers = ["", head, `${head}Content-Length: 9\r\n\r\n{`].map((sent) => {
      const socket = connect(Number(new URL(service.url).port), "127.0.0.1");
      socket.write(sent);
      return text(socket);
    });
    expect(await Promise.all(answers)).toEqual(Array(3).fill(expect.stringMatching(/^(HTTP\/1.1 408|$)/)));
  });
});

describe("gRPC", () => {
  test.each([
    ["a cut message", encoded(request({ a: 1 })).subarray(0, -3)],
    ["bad UTF-8", Buffer.from(encoded(request({})).toString("latin1").replace("u-1", "u-\xff"), "latin1")],
    ["a number that JSON lacks", encoded(request({ a: NaN }))],
  ])("refuses %s", async (_, bytes) => {
    expect((await overGrpc(bytes)).status).toBe(status.INVALID_ARGUMENT);
  });

  test("refuses an unknown token and a wrong role", async () => {
    expect((await overGrpc(encoded(request({})), "oct_unknown")).status).toBe(status.UNAUTHENTICATED);
    expect((await overGrpc(encoded(request({})), await service.token("auditor"))).status).toBe(
      status.PERMISSION_DENIED,
    );
  });
});
