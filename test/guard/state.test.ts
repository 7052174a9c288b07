// Calls that outlast one request: repeats, approvals, round trips and tasks.
import { randomUUID } from "node:crypto";
import { eventually } from "../support/eventually.js";
import { openDesk } from "./desk.js";
import { analyst, canary, deferred, ENVELOPE, text, textOf } from "./policy.js";
import { decisionIdOf, reasonOf, wire } from "./wire.js";

const { service, client } = await openDesk();
const approver = await service.token("approver", { subject: { id: "u-2", roles: ["finance"] } });

const newKey = () => ({ "octroi/idempotencyKey": randomUUID() });
const stranger = { subject: () => ({ ...analyst, id: "u-99" }) };

describe("a repeat", () => {
  test("is in progress while the first call runs, and then gets its screened result", async () => {
    const [key, finish] = [newKey(), deferred()];
    const { call, received } = wire({ client }, { "tools/call": () => finish.promise });
    const first = call("erase", { id: 1 }, key);
    await eventually(() => expect(received()).toHaveLength(1));
    expect(reasonOf(await call("erase", { id: 1 }, key))).toBe("in_progress");
    finish.resolve(text(`erased ${canary}`));

    const decisionId = decisionIdOf(received()[0]);
    const note = { type: "text", text: expect.stringMatching(`^\\[Repeat: .*${decisionId}`) };
    const repeat = {
      content: [...(await first).content, note],
      _meta: { "octroi/repeat": { decisionId } },
    };
    expect(textOf(repeat)).toMatch(/^erased (?!canary-)/);
    expect(await call("erase", { id: 1 }, key)).toEqual(repeat);
    expect(await call("erase", { id: 1 }, { ...key, ...ENVELOPE })).toEqual({
      ...repeat,
      resultType: "complete",
    });
    expect((await call("erase", { id: 2 }, key)).isError).toBe(true);
    expect(received()).toHaveLength(1);
  });

  test("of a call that failed gets the same error", async () => {
    const error = { code: -32050, message: "disk full" };
    const { request, received } = wire({ client }, { "tools/call": () => Promise.reject(error) });
    const params = { name: "erase", _meta: newKey() };
    expect((await request("tools/call", params)).error).toEqual(error);
    expect((await request("tools/call", params)).error).toEqual({
      ...error,
      message: expect.stringMatching(/^disk full \[Repeat: /),
    });
    expect(received()).toHaveLength(1);
  });

  test("with a key that is not text is refused, not run without one", async () => {
    const { request, received } = wire({ client });
    const { error } = await request("tools/call", { name: "erase", _meta: { "octroi/idempotencyKey": 7 } });
    expect([error.code, received()]).toEqual([-32602, []]);
  });
});

describe("an approval", () => {
  async function requested(args) {
    const denial = await wire({ client }).call("transfer", args);
    const { reason, approval } = denial._meta["octroi/decision"];
    expect([reason, textOf(denial)]).toEqual(["approval_required", expect.stringContaining(approval.id)]);
    return (verdict) =>
      service.ok("POST", `/v1/approvals/${approval.id}/${verdict}`, { token: approver, body: {} });
  }

  /** A guard that has been told twice that the call must wait. */
  async function waiting(args) {
    let asked = 0;
    const guarded = wire({ client, approvalWaitMs: 30_000, resource: () => void asked++ });
    guarded.send({ id: 1, method: "tools/call", params: { name: "transfer", arguments: args } });
    await eventually(() => expect(asked).toBeGreaterThan(1));
    return guarded;
  }

  test("is waited for, and works once", async () => {
    const answer = await requested({ cents: 1 });
    const { replyTo } = await waiting({ cents: 1 });
    await answer("approve");
    expect(textOf((await replyTo(1)).result)).toBe("done");
    expect(reasonOf(await wire({ client }).call("transfer", { cents: 1 }))).toBe("approval_required");
  });

  test("that is refused ends the wait", async () => {
    const answer = await requested({ cents: 2 });
    const { replyTo, received } = await waiting({ cents: 2 });
    await answer("refuse");
    expect([reasonOf((await replyTo(1)).result), received()]).toEqual(["denied", []]);
  });

  test("is not waited for past the set time, or after a cancel", async () => {
    expect(reasonOf(await wire({ client, approvalWaitMs: 50 }).call("transfer", { cents: 3 }))).toBe(
      "approval_required",
    );
    const { gate, send, toClient } = await waiting({ cents: 3 });
    send({ method: "notifications/cancelled", params: { requestId: 1 } });
    await gate.settled();
    expect(toClient).toEqual([]);
  });
});

test("a round trip goes on once, for the same subject and call; anything else is decided afresh", async () => {
  const methods = {
    "tools/call": (params) =>
      params.requestState
        ? text(`${params.requestState} ${decisionIdOf(params)}`)
        : { resultType: "input_required", requestState: "state" },
  };
  const own = wire({ client }, methods);
  const params = { name: "echo", arguments: { n: 1 }, _meta: ENVELOPE };
  const { requestState } = (await own.request("tools/call", params)).result;
  const resumed = `state ${decisionIdOf(own.received()[0])}`;
  const resume = async ({ request }, change) =>
    textOf((await request("tools/call", { ...params, requestState, ...change })).result);

  expect(await resume(own, { name: "shutdown" })).toContain("no_grant");
  const texts = [
    await resume(wire({ client, ...stranger }, methods)),
    await resume(own, { arguments: { n: 2 } }),
    await resume(own),
    await resume(own),
  ];
  expect(texts.map((answer) => [answer.split(" ")[0], answer === resumed])).toEqual(
    [false, false, true, false].map((same) => ["state", same]),
  );
});

test("one user's paused calls push out only their own", async () => {
  const methods = {
    "tools/call": (params) =>
      params.inputResponses
        ? text(decisionIdOf(params))
        : { resultType: "input_required", requestState: "s".repeat(params.arguments.n), inputRequests: {} },
  };
  async function pause({ request, received }, n) {
    const params = { name: "echo", arguments: { n }, _meta: ENVELOPE };
    const { requestState } = (await request("tools/call", params)).result;
    const decisionId = decisionIdOf(received().at(-1));
    const resumed = { ...params, requestState, inputResponses: {} };
    return async () => textOf((await request("tools/call", resumed)).result) === decisionId;
  }
  const [quiet, busy] = [wire({ client }, methods), wire({ client, ...stranger }, methods)];
  const goesOn = [await pause(quiet, 1)];
  for (let count = 0; count < 3; count++) goesOn.push(await pause(busy, 12 << 20));
  expect(await Promise.all(goesOn.map((resume) => resume()))).toEqual([true, false, true, true]);
});

test("a block stops a call between its round trips", async () => {
  const subject = () => ({ ...analyst, id: "u-50" });
  const { request, received } = wire(
    { client, subject },
    { "tools/call": () => ({ resultType: "input_required" }) },
  );
  const params = { name: "echo", _meta: ENVELOPE };
  const { requestState } = (await request("tools/call", params)).result;
  expect((await service.cli(["block", "add", "--subject", "u-50", "--reason", "stolen laptop"])).code).toBe(
    0,
  );
  expect(reasonOf((await request("tools/call", { ...params, requestState })).result)).toBe("blocked");
  expect(received()).toHaveLength(1);
});

test("a task is its starter's alone, and a status that holds the result completes the call", async () => {
  const task = { taskId: randomUUID(), status: "completed" };
  const methods = {
    "tools/call": () => ({ resultType: "task", ...task, status: "working" }),
    "tasks/get": () => ({ ...task, result: text(`read ${canary}`) }),
    "tasks/list": () => ({ tasks: [task] }),
  };
  const [own, other] = [wire({ client }, methods), wire({ client, ...stranger }, methods)];
  const { taskId } = await own.call("echo", {}, ENVELOPE);
  for (const method of ["tasks/get", "tasks/result", "tasks/cancel", "tasks/update"]) {
    expect((await other.request(method, { taskId })).error.message).toBe("Task not found");
  }
  expect((await other.request("tasks/list")).result.tasks).toEqual([]);
  expect((await own.request("tasks/list")).result.tasks).toEqual([task]);
  expect((await own.request("tasks/get", { taskId })).result).toEqual({
    ...task,
    result: text(expect.stringMatching(/^read (?!canary-)/)),
  });
  expect((await service.record(decisionIdOf(own.received()[0]))).outcome.status).toBe("ok");
});

test("a task's notifications reach only its owner's subscription, and the last completes the call", async () => {
  const task = { taskId: randomUUID(), status: "completed" };
  const methods = {
    "tools/call": () => ({ resultType: "task", ...task, status: "working" }),
    "subscriptions/listen": (_, { send }) =>
      send({ method: "notifications/tasks", params: { ...task, result: text(`read ${canary}`) } }),
  };
  const [own, other] = [wire({ client }, methods), wire({ client, ...stranger }, methods)];
  const { taskId } = await own.call("echo", {}, ENVELOPE);
  for (const { request } of [other, own])
    await request("subscriptions/listen", { notifications: { taskIds: [taskId] } });
  const followed = ({ received }) => received("subscriptions/listen")[0].notifications.taskIds;
  const heard = ({ toClient }) => toClient.filter(({ method }) => method).map(({ params }) => params);
  expect([followed(other), heard(other)]).toEqual([[], []]);
  expect(followed(own)).toEqual([taskId]);
  expect(heard(own)).toEqual([{ ...task, result: text(expect.stringMatching(/^read (?!canary-)/)) }]);
  expect((await service.record(decisionIdOf(own.received()[0]))).outcome.status).toBe("ok");
});
