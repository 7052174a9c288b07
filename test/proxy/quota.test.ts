// The proxy's limits, with clocks and streams that the test controls.
import { setImmediate as nextTick } from "node:timers/promises";
import { jest } from "@jest/globals";
import { openBridge } from "../../clients/proxy/bridge.js";
import { readLines } from "../../clients/proxy/frames.js";
import { takeIn } from "../../clients/proxy/intake.js";
import { Quota } from "../../clients/proxy/quota.js";
import { ResponseStream } from "../../clients/proxy/response-stream.js";
import { relayLog } from "../../clients/proxy/server-log.js";
import { unavailable } from "../../clients/typescript/src/errors.js";
import { Gate } from "../../clients/typescript/src/guard/index.js";
import { serveLoopback } from "../client/loopback.js";
import { deferred } from "../guard/policy.js";
import { eventually } from "../support/eventually.js";

const MIB = 1 << 20;
let now, reports, server, ann, ben;

beforeEach(() => {
  [now, reports] = [0, []];
  jest.spyOn(performance, "now").mockImplementation(() => now);
  server = new Quota((message) => reports.push(message));
  [ann, ben] = [new Quota(undefined, server), new Quota(undefined, server)];
});
afterEach(() => jest.restoreAllMocks());

test("a full user takes no new work, finishes what has begun, and is free again once", () => {
  const release = ann.hold(32 * MIB);
  expect([ann.excess(), ann.excess("begun"), ben.excess()]).toEqual([
    expect.stringMatching(/32 MiB .* this user/),
    undefined,
    undefined,
  ]);
  release();
  release();
  expect([ann.isUnused, server.isUnused]).toEqual([true, true]);
});

test("a full server refuses those who hold much, and serves those who hold little", () => {
  for (let user = 0; user < 4; user++) new Quota(undefined, server).hold(16 * MIB);
  ann.hold(MIB);
  ben.hold(MIB - 1);
  expect([ann.excess(), ben.excess()]).toEqual([expect.stringMatching(/64 MiB .* this server/), undefined]);
});

test("each kind of message has its own rate, for a user and for the server, and drops are reported once", () => {
  const passed = (quota, kind) => Array.from({ length: 10 }).filter(() => !quota.charge(kind, MIB)).length;
  expect([passed(ann, "log"), passed(ann, "progress")]).toEqual([5, 5]);
  const others = Array.from({ length: 4 }, () => passed(new Quota(undefined, server), "log"));
  expect(others).toEqual([5, 5, 2, 0]);
  now += 2000;
  expect(passed(ann, "log")).toBe(2);
  expect(reports).toEqual(["log is dropped. The server sends more than 1 MiB of it a second"]);
});

test("a flood on stderr is screened only up to its rate", async () => {
  const screen = jest.fn(async () => ({ text: "" }));
  await relayLog({ client: { screen } }, Array(10).fill(Buffer.alloc(MIB, "\n")), ann);
  expect(screen).toHaveBeenCalledTimes(5);
  expect(reports).toEqual([expect.stringContaining("stderr is dropped")]);
});

test("a flood of log messages is screened eight at a time and cut short, and progress still passes", async () => {
  const flood = `
    const line = (method) => JSON.stringify({ jsonrpc: "2.0", method, params: { data: "x".repeat(1e5) } }) + "\\n";
    process.stdout.write(line("notifications/message").repeat(60) + line("notifications/progress"));`;
  const [held, sent] = [deferred(), []];
  const screen = jest.fn((request) => held.promise.then(() => request));
  const route = { guard: { client: { screen } }, upstream: { command: [process.execPath, "-e", flood] } };
  const bridge = openBridge(route, async ({ method }) => void sent.push(method), { quota: ann });
  await bridge.lost;
  expect(screen).toHaveBeenCalledTimes(8);
  held.resolve();
  await eventually(() => expect(ann.isUnused).toBe(true));
  expect(sent).toEqual([...Array(41).fill("notifications/message"), "notifications/progress"]);
  await bridge.close();
});

test("in an outage, the messages that wait to be screened don't each wait for a time-out", async () => {
  const screen = jest.fn(() => nextTick().then(() => Promise.reject(unavailable("no answer in time"))));
  const gate = new Gate({ client: { screen } }, {});
  const log = { jsonrpc: "2.0", method: "notifications/message", params: { data: "x" } };
  await Promise.all(Array.from({ length: 100 }, () => gate.fromServer(log)));
  expect(screen).toHaveBeenCalledTimes(8);
});

test("far past the quota, a large reply is withheld by name, and a small one is sent", async () => {
  ann.hold(48 * MIB);
  const { url, close } = await serveLoopback((_request, { size }, response) =>
    new ResponseStream(response, ann).end({ id: 1, result: "x".repeat(size) }),
  );
  const replyOf = async (size) =>
    (await fetch(url, { method: "POST", body: JSON.stringify({ size }) })).json();
  const [large, small] = [await replyOf(MIB), await replyOf(1)];
  close();
  expect(large).toMatchObject({
    id: 1,
    error: { message: expect.stringMatching(/did run.*withheld.*32 MiB/) },
  });
  expect(small.result).toBe("x");
});

test("large messages are taken in turn, and small ones pass them", async () => {
  const [held, delivered] = [deferred(), []];
  const take = (name, quota, size) =>
    takeIn([Buffer.alloc(size, "x")], readLines, quota, () => (delivered.push(name), held.promise));
  await take("first", ann, 3 * MIB);
  const waiting = [take("same user", ann, MIB), take("same server", ben, 3 * MIB)];
  await Promise.all([take("small", ann, 1000), take("medium", new Quota(undefined, server), MIB)]);
  await nextTick();
  expect(delivered.toSorted()).toEqual(["first", "medium", "small"]);
  expect(ann.isUnused).toBe(false);
  held.resolve();
  await Promise.all(waiting);
  expect([delivered.length, server.isUnused]).toEqual([5, true]);
});
