import { randomBytes } from "node:crypto";
import { tracerFromEnvironment } from "../../clients/common/tracing/environment.js";
import { analyst, deskSettings, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { startCollector } from "../support/collector.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";
import { AS_ANALYST, SCRIPTED, startProxy } from "./run.js";

const CALLER = "00f067aa0ba902b7";
const [SERVER, CLIENT] = [2, 3];
let collector, env, service, proxy;

const start = (more, flags = []) =>
  startProxy(service, ["--server", "desk", ...AS_ANALYST, ...flags, "--", ...SCRIPTED], { ...env, ...more });

function newTrace(flags = "01") {
  const traceId = randomBytes(16).toString("hex");
  return { traceId, traceparent: `00-${traceId}-${CALLER}-${flags}` };
}

const spansOf = (traceId) => collector.spans().filter((span) => span.traceId === traceId);

/** Resolves to the service's spans and then the proxy's, each in the order in which they ended. */
const trace = (traceId, count) =>
  eventually(() => {
    expect(spansOf(traceId)).toHaveLength(count);
    return spansOf(traceId).sort((a, b) => a.service.localeCompare(b.service));
  });

beforeAll(async () => {
  collector = await startCollector();
  env = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json", OTEL_BSP_SCHEDULE_DELAY: "10" };
  service = await startService({ bundle: packBundle(deskSettings(), { revision: "desk-1" }), env });
  proxy = start();
});
afterAll(() => Promise.all([collector.stop(), proxy.stop(), service.stop()]));

test("one guarded call is one trace under the caller's span, which the server can continue", async () => {
  const { traceId, traceparent } = newTrace();
  const { result } = await proxy.call("echo", {}, { traceparent, tracestate: "vendor=1" });
  const { _meta } = JSON.parse(JSON.parse(textOf(result)).calls.at(-1)).params;
  const id = { "octroi.decision.id": _meta["octroi/caller"].decisionId };
  const attributes = {
    ...id,
    "mcp.method.name": "tools/call",
    "gen_ai.tool.name": "echo",
    "octroi.server": "desk",
    "octroi.decision.answer": "allow",
    "octroi.decision.reason": "granted",
  };
  const [decided, completed, sent, received] = await trace(traceId, 4);
  const name = "tools/call echo";
  const parentSpanId = received.spanId;
  expect(received).toMatchObject({
    service: "octroi-proxy",
    name,
    kind: SERVER,
    parentSpanId: CALLER,
    attributes,
  });
  expect(decided).toMatchObject({ service: "octroi", name, parentSpanId });
  expect(decided.attributes).toEqual({
    ...attributes,
    "octroi.decision.grant": "open",
    "octroi.revision": "desk-1",
  });
  expect(sent).toMatchObject({ name, kind: CLIENT, parentSpanId });
  expect(completed).toMatchObject({
    name: "complete",
    parentSpanId,
    attributes: { ...id, "octroi.outcome": "ok" },
  });
  expect(_meta).toMatchObject({ traceparent: `00-${traceId}-${sent.spanId}-01`, tracestate: "vendor=1" });
});

test("no span has an argument, a result, a URI or a name that the model made up", async () => {
  const { traceId, traceparent } = newTrace();
  await proxy.call("echo", { say: "private-text" }, { traceparent });
  await proxy.request("resources/read", { uri: "note://open/private-uri", _meta: { traceparent } });
  await proxy.call("read_file", { "private-field": 1 }, { traceparent });
  await proxy.call("private-name", {}, { traceparent });
  const spans = await trace(traceId, 12);
  expect(JSON.stringify(spans)).not.toContain("private-");
  expect(spans.at(-1)).toMatchObject({
    name: "tools/call",
    status: { code: 2 },
    attributes: { "octroi.decision.answer": "deny", "octroi.decision.reason": "unknown_tool" },
  });
});

test("a trace that is not sampled is not sent, and a malformed context starts a new one", async () => {
  const unsampled = newTrace("00");
  await proxy.call("echo", { say: "a" }, { traceparent: unsampled.traceparent });
  const { result } = await proxy.call("echo", {}, { traceparent: [7], tracestate: {} });
  const { _meta } = JSON.parse(JSON.parse(textOf(result)).calls.at(-1)).params;
  expect((await trace(_meta.traceparent.split("-")[1], 4)).at(-1).parentSpanId).toBeUndefined();
  expect(spansOf(unsampled.traceId)).toEqual([]);
});

test("a call that comes to the service with no trace gets one with its decision's id", async () => {
  const call = { subject: analyst, action: { name: "echo" }, environment: { server: "desk" } };
  const { decisionId } = await service.decide(call);
  await service.ok("POST", "/v1/complete", { body: { decisionId, status: "ok" } });
  const [decided, completed] = await trace(decisionId.replaceAll("-", ""), 2);
  expect(completed.parentSpanId).toBe(decided.spanId);
});

test("over HTTP, the caller's context may be a header", async () => {
  const listener = start({}, ["--listen", "127.0.0.1:0"]);
  const { traceId, traceparent } = newTrace();
  const post = async (method, params, headers) =>
    fetch(await listener.url(), {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: method, method, params }),
    });
  try {
    const { headers } = await post("initialize", { protocolVersion: "2025-03-26" });
    await post(
      "tools/call",
      { name: "echo" },
      { traceparent, "mcp-session-id": headers.get("mcp-session-id") },
    );
    expect((await trace(traceId, 4)).at(-1).parentSpanId).toBe(CALLER);
  } finally {
    await listener.stop();
  }
});

test("a collector that never answers holds up no call and no exit", async () => {
  const stalled = start({
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/stalled`,
    OTEL_EXPORTER_OTLP_PROTOCOL: "",
    OTEL_EXPORTER_OTLP_TIMEOUT: "3600000",
    OTEL_BSP_EXPORT_TIMEOUT: "3600000",
  });
  await stalled.call("echo");
  await eventually(() =>
    expect(collector.requests.find(({ path }) => path === "/stalled/v1/traces").headers).toMatchObject({
      "content-type": "application/x-protobuf",
    }),
  );
  expect(textOf((await stalled.call("echo", { say: "still here" })).result)).toBe("still here");
  stalled.child.stdin.end();
  expect(await stalled.exited).toBe(0);
});

test.each([
  [{ OTEL_SERVICE_NAME: "a" }, []],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1", OTEL_SDK_DISABLED: "TRUE" }, []],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1", OTEL_TRACES_EXPORTER: "none" }, []],
  [{ OTEL_TRACES_EXPORTER: "console" }, [expect.stringContaining("must be otlp or none")]],
  [
    { OTEL_TRACES_EXPORTER: "otlp", OTEL_EXPORTER_OTLP_PROTOCOL: "udp" },
    [expect.stringContaining("http/json")],
  ],
])("with %j, tracing is off", async (variables, expected) => {
  const warnings = [];
  expect(await tracerFromEnvironment("a", (warning) => warnings.push(warning), variables)).toBeUndefined();
  expect(warnings).toEqual(expected);
});
