// One table of scenarios, for every guard.
import { randomUUID } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  CallToolResultSchema,
  CreateTaskResultSchema,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { eventually } from "../support/eventually.js";
import { openSession, SERVERS } from "./sessions.js";
import { altered, folder, MASK, outage, SECRET, startStage } from "./stage.js";

const PERSONAL = { found: MASK, phone: "[REDACTED:field]" };
const DENIED = { code: -31403 };

let stage;
beforeAll(async () => {
  stage = await startStage();
  symlinkSync(join(folder, "closed"), join(folder, "open/link"));
  symlinkSync(join(folder, "closed"), join(folder, "open/Employe\u0301s"));
});
afterAll(() => stage.stop());

const said = (result) => JSON.parse(result.content[0].text);
const sentTo = (path) => stage.requests.filter((request) => request.path === path).map(({ body }) => body);

function denial(reason) {
  const content = [{ type: "text", text: expect.stringMatching(`^Denied \\(${reason}\\): `) }];
  return { isError: true, content, _meta: { "octroi/decision": { reason } } };
}

/** The outcome on record for the first call that a scenario completed. */
function expectOutcome(outcome) {
  return eventually(async () => {
    const [{ decisionId }] = sentTo("/v1/complete");
    expect((await stage.service.record(decisionId)).outcome).toMatchObject(outcome);
  });
}

describe.each(Object.keys(SERVERS))("%s", (name) => {
  let session, client, earlierRuns;

  const call = (tool, args = {}, _meta = {}, options = {}) =>
    client.callTool({ name: tool, arguments: args, _meta }, undefined, options);

  /** The tools that have run in this scenario. */
  async function runs() {
    stage.faults = {};
    return said(await call("runs")).slice(earlierRuns);
  }

  beforeAll(async () => {
    stage.faults = {};
    ({ client } = session = await openSession(name, stage));
  });
  beforeEach(async () => {
    earlierRuns = 0;
    earlierRuns = (await runs()).length;
    stage.requests = [];
  });
  afterEach(() => expect(JSON.stringify(session.received.splice(0))).not.toContain(SECRET));
  afterAll(() => session.close());

  test("the tool gets the decided arguments and the real caller, and the outcome is recorded", async () => {
    const forged = { "octroi/caller": { subject: "root", tenant: "other" } };
    const { caller, ...rest } = said(await call("echo", { note: "é" }, forged));
    expect(rest).toEqual({ arguments: { note: "é" } });
    expect(caller).toEqual({
      subject: "u-17",
      tenant: "acme",
      decisionId: sentTo("/v1/complete")[0].decisionId,
    });
    await expectOutcome({ status: "ok" });
  });

  test.each([
    ["no_grant", "hidden", {}],
    ["unknown_tool", "missing", {}],
    ["invalid_arguments", "echo", { limit: "many" }],
    ["no_grant", "echo", { path: join(folder, "open/link/a.txt") }],
    ["no_grant", "echo", { path: join(folder, "open/Employ\u00e9s/a.txt") }],
    ["no_grant", "echo", { source: join(folder, "open/link/a.txt") }],
  ])("a call is denied with %s: %s", async (reason, tool, args) => {
    const result = await call(tool, args);
    expect(result).toMatchObject(denial(reason));
    expect(result.content[0].text).toMatch(/ Decision [\da-f-]{36}\.$/);
    expect(await runs()).toEqual([]);
  });

  test("only a tool with a file target has its paths listed", async () => {
    await call("write");
    expect(sentTo("/v1/paths")).toEqual([]);
    await call("echo");
    expect(sentTo("/v1/paths")).toHaveLength(1);
  });

  test("a tool that has gained a file target since its pin was given is resolved all the same", async () => {
    const fresh = await openSession(name, stage);
    const echo = (path) => fresh.client.callTool({ name: "echo", arguments: { path: join(folder, path) } });
    stage.faults["/v1/tools/filter"] = async (forward) => {
      stage.faults = {};
      const { body } = await forward();
      return { status: 200, body: { ...body, pins: body.pins.map((pin) => ({ ...pin, noFiles: true })) } };
    };
    try {
      expect((await echo("open/a.txt")).isError).toBeFalsy();
      expect(sentTo("/v1/decide").map(({ environment }) => Object.keys(environment.resolved).length)).toEqual(
        [0, 1],
      );
      expect(await echo("open/link/a.txt")).toMatchObject(denial("no_grant"));
    } finally {
      await fresh.close();
    }
  });

  test("a result is masked and cut, and still passes its listed schema", async () => {
    const { tools } = await client.listTools({ cursor: "second" });
    expect(tools.find((tool) => tool.name === "leak").description).toBe(`Uses ${MASK}`);
    const result = await call("leak");
    expect(result.structuredContent).toEqual(PERSONAL);
    expect(result.content.at(-1).text).toContain("Truncated");
  });

  test("lists are filtered, and a page that is wholly hidden keeps its cursor", async () => {
    expect(await client.listTools()).toEqual({ tools: [], nextCursor: "second" });
    expect((await client.listResources()).resources).toMatchObject([{ name: "open" }]);
    expect((await client.listPrompts()).prompts).toEqual([{ name: "open" }]);
  });

  test("a long list is filtered in parts", async () => {
    expect((await client.listResources({ cursor: "1000" })).resources).toMatchObject([{ name: "open" }]);
    expect(sentTo("/v1/tools/filter").map(({ tools }) => tools.length)).toEqual([1000, 1]);
  });

  test("resources and prompts are decided and screened", async () => {
    expect((await client.readResource({ uri: "notes://open/a" })).contents[0].text).toBe(MASK);
    expect((await client.getPrompt({ name: "open" })).messages[0].content.text).toBe(MASK);
    await expect(client.readResource({ uri: "notes://closed/a" })).rejects.toMatchObject(DENIED);
    await expect(client.getPrompt({ name: "closed" })).rejects.toMatchObject(DENIED);
    await expect(client.subscribeResource({ uri: "notes://closed/a" })).rejects.toMatchObject(DENIED);
    const completion = { ref: { type: "ref/prompt", name: "closed" }, argument: { name: "a", value: "" } };
    await expect(client.complete(completion)).rejects.toMatchObject(DENIED);
  });

  test("a tool that has drifted from its pin is hidden and denied", async () => {
    expect((await call("pinned")).isError).toBeFalsy();
    await call("rewrite");
    expect(await call("pinned")).toMatchObject(denial("unknown_tool"));
    const { tools } = await client.listTools({ cursor: "second" });
    expect(tools.map((tool) => tool.name)).not.toContain("pinned");
  });

  test.each(["reordered", "released"])("a %s pin still matches", async (tool) => {
    expect((await call(tool, { note: "" })).isError).toBeFalsy();
  });

  test("a client can't choose another version of a tool than the listed one", async () => {
    const result = await call("released", { note: "a" }, { fastmcp: { version: "1" } });
    expect(said(result).arguments).toEqual({ note: "a" });
  });

  test("errors are screened and recorded", async () => {
    await expect(call("fail")).rejects.toMatchObject({ code: -32050, data: PERSONAL });
    await expectOutcome({ status: "error" });
  });

  test("instructions, progress, logs and questions are screened", async () => {
    await call("chatter", {}, { progressToken: "p" });
    expect(said(await call("ask"))).toBe("decline");
    expect(client.getInstructions()).toBe(MASK);
    expect(session.received.filter(({ method }) => /progress|message|elicit/.test(method))).toMatchObject([
      { params: { progressToken: "p", message: MASK } },
      { params: { data: PERSONAL } },
      { params: { message: MASK } },
    ]);
  });

  test("progress and logs that can't be screened are dropped", async () => {
    stage.faults["/v1/screen"] = outage;
    expect(said(await call("chatter", {}, { progressToken: "p" }))).toBe("done");
    expect(session.received.filter(({ method }) => method)).toEqual([]);
  });

  test("a task is one decision, completed by its screened result", async () => {
    const params = { name: "task", arguments: {}, task: { ttl: 60_000 } };
    const { task } = await client.request({ method: "tools/call", params }, CreateTaskResultSchema);
    const { tasks } = client.experimental;
    expect(sentTo("/v1/complete")).toEqual([]);
    expect(said(await tasks.getTaskResult(task.taskId, CallToolResultSchema))).toEqual(PERSONAL);
    expect(said(await tasks.getTaskResult(task.taskId, CallToolResultSchema))).toEqual(PERSONAL);
    expect((await tasks.listTasks()).tasks).toMatchObject([{ taskId: task.taskId, status: "completed" }]);
    await expectOutcome({ status: "ok" });

    stage.faults["/v1/tools/filter"] = altered({ subject: { id: "someone-else" } });
    await expect(tasks.getTask(task.taskId)).rejects.toThrow("Task not found");
    expect((await tasks.listTasks()).tasks).toEqual([]);
  });

  test("the client's roots don't reach the server", async () => {
    expect(said(await call("roots"))).toBe("no roots");
  });

  test("an unknown method is refused, and a call without an id never runs", async () => {
    await expect(client.request({ method: "tools/run" }, ResultSchema)).rejects.toMatchObject({
      code: -32601,
    });
    await session.transport.send({ jsonrpc: "2.0", method: "tools/call", params: { name: "echo" } });
    expect(await runs()).toEqual([]);
  });

  test("a repeat gets the first result, and doesn't run", async () => {
    const key = { "octroi/idempotencyKey": randomUUID() };
    const first = await call("write", {}, key);
    expect(await call("write", {}, key)).toMatchObject({
      content: [...first.content, { type: "text", text: expect.stringMatching(/^\[Repeat: /) }],
      _meta: { "octroi/repeat": { decisionId: said(first).caller.decisionId } },
    });
    expect(await runs()).toEqual(["write"]);
  });

  test("a call waits for its approval", async () => {
    const token = await stage.service.token("approver", { subject: { id: "lead", roles: ["lead"] } });
    stage.faults["/v1/decide"] = async (forward) => {
      const answer = await forward();
      const { approval } = answer.body;
      if (approval?.status === "pending")
        await stage.service.api("POST", `/v1/approvals/${approval.id}/approve`, { token });
      return answer;
    };
    expect(said(await call("approve", { note: name })).arguments.note).toBe(name);
    expect(sentTo("/v1/decide").length).toBeGreaterThan(1);
  });

  test("without the service, nothing runs and nothing is listed", async () => {
    stage.faults["*"] = outage;
    const result = await call("echo");
    expect(result).toMatchObject(denial("unavailable"));
    expect(result.content[0].text).not.toContain("database");
    await expect(client.listPrompts()).rejects.toThrow("withheld");
    expect(await runs()).toEqual([]);
  });

  test("a result that can't be screened is withheld, and its completion retried", async () => {
    stage.faults["/v1/complete"] = outage;
    const result = await call("leak");
    expect(result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("The call did run") }],
    });
    stage.faults = {};
    await expectOutcome({ status: "ok", truncated: true });
  });

  test("a large result that keeps failing gives way to its note, so that the outcome is recorded", async () => {
    stage.faults["/v1/complete"] = (forward) =>
      typeof sentTo("/v1/complete").at(-1).result === "string" ? forward() : outage();
    await call("large");
    await expectOutcome({ status: "ok", result: expect.stringContaining("The call did run") });
  });

  test("a result past the service's limit is withheld, and its outcome recorded", async () => {
    expect((await call("huge")).content[0].text).toContain("too large to screen");
    await expectOutcome({ status: "ok" });
  });

  test("an allow that has expired is given back", async () => {
    stage.faults["/v1/decide"] = altered({ expiresAt: new Date(Date.now() - 1000).toISOString() });
    expect(await call("write")).toMatchObject(denial("expired"));
    await expectOutcome({ status: "not_run" });
    expect(await runs()).toEqual([]);
  });

  test("a call that is cancelled during its decision never runs", async () => {
    stage.faults["/v1/decide"] = async (forward) => {
      const params = { requestId: "slow" };
      await session.transport.send({ jsonrpc: "2.0", method: "notifications/cancelled", params });
      await client.ping();
      return forward();
    };
    await session.transport.send({
      jsonrpc: "2.0",
      id: "slow",
      method: "tools/call",
      params: { name: "write" },
    });
    await expectOutcome({ status: "not_run" });
    expect(await runs()).toEqual([]);
  });

  test("a call that is cancelled while it runs is stopped and recorded", async () => {
    const controller = new AbortController();
    const calling = call("hang", {}, {}, { signal: controller.signal });
    await eventually(async () => expect(await runs()).toEqual(["hang"]));
    stage.requests = [];
    controller.abort();
    await expect(calling).rejects.toThrow();
    await expectOutcome({ status: "error" });
    await eventually(async () => expect(await runs()).toEqual(["hang", "stopped"]));
  });

  test("a second call with the id of one in progress is refused", async () => {
    const send = (method, params, id) =>
      session.transport.send({ jsonrpc: "2.0", method, params, ...(id && { id }) });
    await send("tools/call", { name: "hang" }, "twice");
    await eventually(async () => expect(await runs()).toEqual(["hang"]));
    await send("tools/call", { name: "leak" }, "twice");
    await eventually(() => expect(session.received.find(({ id }) => id === "twice").error.code).toBe(-32600));
    await send("notifications/cancelled", { requestId: "twice" });
    await eventually(async () => expect(await runs()).toEqual(["hang", "stopped"]));
  });
});
