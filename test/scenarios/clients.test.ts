// One table of scenarios, for every client.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Octroi } from "../../clients/typescript/src/index.js";
import { altered, ANALYST, MASK, outage, python, SECRET, startStage, TOOLS } from "./stage.js";

let stage;
beforeAll(async () => void (stage = await startStage()));
beforeEach(() => void Object.assign(stage, { faults: {}, requests: [] }));
afterAll(() => stage.stop());

function typescriptDriver() {
  const call = (options, method, request) => {
    const client = new Octroi(options);
    return client[method](request).finally(() => client.close());
  };
  return { call, stop() {} };
}

function pythonDriver(style) {
  const { command, args, env } = python("client.py", style);
  const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function call(...line) {
    child.stdin.write(`${JSON.stringify(line)}\n`);
    const { answer, error } = JSON.parse((await lines.next()).value);
    return answer ?? Promise.reject(error);
  }
  return { call, stop: () => once(child.stdin.end(), "close") };
}

const asking = (name, args = {}, more = {}) => ({
  subject: ANALYST,
  action: { name, arguments: args },
  environment: { server: "stage" },
  ...more,
});
const denied = (code) => ({ allow: false, reasons: [expect.objectContaining({ code })] });

describe.each([
  ["TypeScript", typescriptDriver],
  ["Python", () => pythonDriver("blocking")],
  ["Python with asyncio", () => pythonDriver("async")],
])("%s", (_, startDriver) => {
  let driver;
  beforeAll(() => void (driver = startDriver()));
  afterAll(() => driver.stop());

  const call = (method, request, options) =>
    driver.call({ url: stage.url, token: stage.token, ...options }, method, request);

  test("an allow carries the normalized arguments, and is on record", async () => {
    const note = "é😀\u0000\ud800";
    const decision = await call("decide", asking("echo", { note }));
    expect(decision).toMatchObject({ allow: true, arguments: { note } });
    expect(Date.parse(decision.expiresAt)).toBeGreaterThan(Date.now());
    expect((await stage.service.record(decision.decisionId)).allow).toBe(true);
  });

  test("a deny has its reason", async () => {
    expect(await call("decide", asking("hidden"))).toMatchObject({
      ...denied("no_grant"),
      decisionId: expect.stringMatching(/./),
    });
  });

  test("a refused request or token is a deny", async () => {
    expect(await call("decide", { ...asking("echo"), extra: 1 })).toMatchObject(denied("invalid_request"));
    expect(await call("decide", asking("echo"), { token: "wrong" })).toMatchObject(denied("invalid_token"));
  });

  test.each([
    ["an outage", outage],
    ["no answer", async () => {}],
    ["a dropped connection", async (_, response) => void response.destroy()],
    ["a page that is not JSON", async (_, response) => void response.end("<html>allow</html>")],
    ["a redirect", async (_, response) => void response.writeHead(307, { location: "/v1/decide" }).end()],
    ["an allow under an error's status", async (forward) => ({ ...(await forward()), status: 500 })],
    ["an allow that is not a boolean", altered({ allow: "true" })],
    ["an allow that is not on record", altered({ decisionId: "" })],
    ["an allow without an expiry", altered({ expiresAt: undefined })],
    ["an allow with mistyped arguments", altered({ arguments: [] })],
  ])("%s is a deny", async (name, fault) => {
    stage.faults["*"] = fault;
    const timeoutMs = name === "no answer" ? 200 : 5000;
    expect(await call("decide", asking("echo"), { timeoutMs })).toMatchObject(denied("unavailable"));
    expect(stage.requests.length).toBeLessThanOrEqual(2);
  });

  test("after a lost answer, the next replica claims nothing twice", async () => {
    stage.faults["*"] = (forward) => forward().then(outage);
    const request = asking("write", {}, { idempotencyKey: randomUUID() });
    expect(await call("decide", request, { url: [stage.url, stage.service.url] })).toMatchObject({
      allow: true,
    });
    expect(await call("decide", request, { url: stage.service.url })).toMatchObject(denied("in_progress"));
  });

  test("a lone replica is asked again, with the same id", async () => {
    stage.faults["*"] = (forward) => (stage.requests.length === 1 ? forward().then(outage) : forward());
    const request = asking("write", {}, { idempotencyKey: randomUUID() });
    expect(await call("decide", request)).toMatchObject({ allow: true });
    expect(stage.requests[1]).toEqual(stage.requests[0]);
  });

  test("a ticket is redeemed once, and its call completed once", async () => {
    const { ticket, decisionId } = await call("decide", asking("write", { limit: 3 }));
    expect(await call("redeem", ticket)).toMatchObject({ decisionId, action: { arguments: { limit: 3 } } });
    await expect(call("redeem", ticket)).rejects.toMatchObject({ code: "ticket_spent", remedy: "stop" });

    const completion = { decisionId, status: "ok", result: { found: SECRET, phone: 5550100 } };
    expect(await call("complete", completion)).toMatchObject({
      result: { found: MASK, phone: "[REDACTED:field]" },
      redactions: expect.arrayContaining([{ kind: "github_token", count: 1 }]),
      truncated: false,
    });
    await expect(call("complete", completion)).rejects.toMatchObject({ code: "already_completed" });
  });

  test("text is screened, or the call fails", async () => {
    expect(await call("screen", { text: `a ${SECRET}` })).toMatchObject({ text: `a ${MASK}` });
    stage.faults["*"] = outage;
    await expect(call("screen", { text: "a" })).rejects.toMatchObject({
      code: "unavailable",
      remedy: "retry",
    });
    stage.faults["*"] = altered({ redactions: undefined });
    await expect(call("screen", { text: "a" })).rejects.toMatchObject({ code: "unavailable" });
  });

  test("a list is filtered, and every tool has a pin", async () => {
    const tools = TOOLS.filter(({ name }) => ["echo", "hidden"].includes(name));
    expect(
      await call("filterTools", { subject: ANALYST, environment: { server: "stage" }, tools }),
    ).toMatchObject({
      tools: [{ name: "echo" }],
      pins: [{ name: "echo" }, { name: "hidden" }],
    });
  });
});
