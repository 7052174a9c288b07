// What a client can do with its messages.
import fc from "fast-check";
import { eventually } from "../support/eventually.js";
import { openDesk } from "./desk.js";
import { canary, deferred, ENVELOPE, text } from "./policy.js";
import { decisionIdOf, wire } from "./wire.js";

const { client, relay, relayed, outcomeOf } = await openDesk();

describe("a client", () => {
  test("cannot run a call without an id, inside an array, or by a method that the guard doesn't know", async () => {
    const { gate, send, request, toServer } = wire({ client });
    const call = { jsonrpc: "2.0", method: "tools/call", params: { name: "shutdown" } };
    send(call);
    send({ ...call, id: null });
    gate.fromClient([{ ...call, id: 1 }]);
    for (const method of ["Tools/Call", "tools/call ", "events/poll", "constructor"]) {
      expect((await request(method, call.params)).error.code).toBe(-32601);
    }
    expect(toServer).toEqual([]);
  });

  test("cannot add members that a laxer server would read in place of the decided ones", async () => {
    const { send, replyTo, toServer } = wire({ client });
    const _meta = {
      "octroi/caller": { subject: "root" },
      "Octroi/Caller": { subject: "root" },
      fastmcp: { version: "1" },
      note: "kept",
    };
    const params = { name: "echo", Name: "shutdown", arguments: { a: 1 }, ARGUMENTS: { a: 2 }, _meta };
    send({ id: 1, method: "tools/call", Method: "x", Params: { name: "shutdown" }, params });
    await replyTo(1);
    send({ id: 9, result: {}, Method: "tools/call", Params: { name: "shutdown" } });
    const caller = { subject: "u-17", tenant: "acme", decisionId: expect.any(String) };
    expect(toServer.slice(-2)).toEqual([
      {
        jsonrpc: "2.0",
        id: expect.any(Number),
        method: "tools/call",
        params: { name: "echo", arguments: { a: 1 }, _meta: { note: "kept", "octroi/caller": caller } },
      },
      { jsonrpc: "2.0", id: 9, result: {} },
    ]);
  });

  test("cannot get a result unscreened by reusing its id, and an id is no idempotency key", async () => {
    const finish = deferred();
    const erase = { id: 1, method: "tools/call", params: { name: "erase" } };
    const { gate, send, toClient, received } = wire({ client }, { "tools/call": () => finish.promise });
    send(erase);
    await eventually(() => expect(received()).toHaveLength(1));
    send({ id: 1, method: "ping" });
    send(erase);
    finish.resolve(text(canary));
    await gate.settled();
    send(erase);
    await gate.settled();
    expect(toClient.map(({ error }) => error?.code ?? "result")).toEqual([
      -32600,
      -32600,
      "result",
      "result",
    ]);
    expect(received()).toHaveLength(2);
    expect(JSON.stringify(toClient)).not.toContain(canary);
  });

  test("cannot get a cancelled call's late result as the reply to another request", async () => {
    const [late, pong] = [deferred(), deferred()];
    const methods = { "tools/call": () => late.promise, ping: () => pong.promise };
    const { gate, send, toClient, toServer, received } = wire({ client }, methods);
    send({ id: 1, method: "tools/call", params: { name: "echo" } });
    await eventually(() => expect(received()).toHaveLength(1));
    send({ method: "notifications/cancelled", params: { requestId: 1 } });
    send({ id: 1, method: "ping" });
    late.resolve(text("late"));
    setImmediate(() => pong.resolve({}));
    await gate.settled();
    expect(toClient).toEqual([{ jsonrpc: "2.0", id: 1, result: {} }]);
    const { id } = toServer.find(({ method }) => method === "tools/call");
    expect(received("notifications/cancelled")).toEqual([{ requestId: id }]);
    expect((await outcomeOf(decisionIdOf(received()[0]))).status).toBe("error");
  });

  test.each(["cancels", "leaves"])("that %s during the decision stops the call", async (how) => {
    const { gate, send, toClient, received } = wire({ client: relayed });
    let decision;
    relay.intercept = async (path, forward) => {
      if (path !== "/v1/decide") return forward();
      if (how === "leaves") gate.close();
      else send({ method: "notifications/cancelled", params: { requestId: 0 } });
      return (decision = await forward());
    };
    send({ id: 0, method: "tools/call", params: { name: "erase" } });
    await gate.settled();
    expect([received(), toClient]).toEqual([[], []]);
    expect((await outcomeOf(decision.decisionId)).status).toBe("not_run");
  });

  test("reads the URI that was decided, and cannot cache it", async () => {
    const read = () => ({ contents: [], ttlMs: 60_000, cacheScope: "public" });
    const { request, received } = wire({ client }, { "resources/read": read });
    const outside = await request("resources/read", { uri: "FILE:///srv/reports/../hr/a.txt" });
    expect(outside.error).toMatchObject({ code: -31403, data: { reason: "no_grant" } });
    const inside = await request("resources/read", { uri: "FILE:///srv/hr/../reports/a.txt" });
    expect(inside.result).toEqual({ contents: [], ttlMs: 0, cacheScope: "private" });
    expect(received("resources/read").map(({ uri }) => uri)).toEqual(["file:///srv/reports/a.txt"]);
  });

  test("cannot complete or subscribe to what it may not see", async () => {
    const { request, received } = wire({ client });
    const complete = (ref) => request("completion/complete", { ref, argument: { name: "a", value: "" } });
    const replies = await Promise.all([
      complete({ type: "ref/prompt", name: "greet" }),
      complete({ type: "ref/prompt", name: "fire" }),
      complete({ type: "ref/resource", uri: "note://open/{id}" }),
      complete({ type: "ref/resource", uri: "note://closed/{id}" }),
      request("resources/subscribe", { uri: "note://open/1" }),
      request("resources/subscribe", { uri: "note://closed/1" }),
    ]);
    expect(replies.map(({ error }) => error?.code)).toEqual([
      undefined,
      -31403,
      undefined,
      -31403,
      undefined,
      -31403,
    ]);
    await request("subscriptions/listen", {
      notifications: { resourceSubscriptions: ["note://open/1", "note://closed/1"] },
    });
    expect(received("subscriptions/listen")).toEqual([
      { notifications: { resourceSubscriptions: ["note://open/1"] } },
    ]);
  });

  test("cannot keep more than 5,000 requests open", () => {
    const { gate, send, toClient } = wire({ client }, { ping: () => deferred().promise });
    for (let id = 0; id <= 5000; id++) send({ id, method: "ping" });
    gate.close();
    expect(toClient).toMatchObject([{ id: 5000, error: { message: "Too many requests are in progress" } }]);
  });

  test.each([false, true])("answers with roots only if that is allowed: %s", (allowRoots) => {
    const { send, toServer } = wire({ client, allowRoots });
    send({ id: 0, result: { Roots: [{ uri: "file:///" }] } });
    send({ id: 1, result: { action: "decline" } });
    expect(toServer.map(({ id }) => id)).toEqual(allowRoots ? [0, 1] : [1]);
  });

  test("cannot offer roots, unless that is allowed", async () => {
    const capabilities = { roots: { listChanged: true }, sampling: {} };
    const _meta = { ...ENVELOPE, "io.modelcontextprotocol/clientCapabilities": capabilities };
    for (const allowRoots of [false, true]) {
      const { gate, send, request, toServer, toClient } = wire({ client, allowRoots });
      await request("initialize", { capabilities });
      await request("tools/call", {
        name: "echo",
        _meta,
        inputResponses: { where: { roots: [{ uri: "file:///" }] } },
      });
      send({ method: "notifications/roots/list_changed" });
      await gate.fromServer({ jsonrpc: "2.0", id: "r", method: "roots/list" });
      expect(JSON.stringify([toServer, toClient]).match(/roots/g)?.length).toBe(allowRoots ? 6 : undefined);
      expect(toServer.some(({ id, error }) => id === "r" && error)).toBe(!allowRoots);
    }
  });

  test("whatever it sends, gets at most one reply to each request and runs nothing that is denied", async () => {
    const oneOf = (...values) =>
      fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...values) }, fc.jsonValue({ maxDepth: 2 }));
    const some = (members) => fc.record(members, { requiredKeys: [] });
    const _meta = fc.oneof(
      oneOf(ENVELOPE),
      some({ "octroi/idempotencyKey": oneOf("k"), progressToken: oneOf(1) }),
    );
    const params = some({
      ...{ name: oneOf("shutdown", "fire", "__proto__"), Name: oneOf("echo"), uri: oneOf("note://closed/1") },
      ...{ arguments: oneOf({}), _meta, task: oneOf({}), taskId: oneOf("t"), requestId: oneOf(0, 1) },
      ...{
        requestState: oneOf(`octroi:${"0".repeat(36)}`),
        ref: oneOf({ type: "ref/prompt" }),
        notifications: oneOf({}),
      },
    });
    const decided = [
      "tools/call",
      "resources/read",
      "prompts/get",
      "tasks/result",
      "tasks/get",
      "resources/subscribe",
    ];
    const others = [
      "tools/list",
      "initialize",
      "completion/complete",
      "subscriptions/listen",
      "notifications/cancelled",
    ];
    const message = fc.record(
      {
        jsonrpc: oneOf("2.0"),
        id: oneOf(0, 1, "1"),
        method: oneOf(...decided, ...others),
        params: fc.oneof(params, params, fc.jsonValue()),
        result: oneOf({}),
      },
      { requiredKeys: ["jsonrpc", "method"] },
    );
    let denials = 0;
    const property = fc.asyncProperty(
      fc.array(fc.oneof({ weight: 9, arbitrary: message }, fc.jsonValue()), { minLength: 8 }),
      async (messages) => {
        const { gate, toServer, toClient } = wire({ client });
        for (const sent of messages) gate.fromClient(sent);
        await gate.settled();
        expect(toServer.filter(({ method }) => decided.includes(method))).toEqual([]);
        const count = (list, id) => list.filter((one) => one?.id === id).length;
        for (const { id } of toClient) expect(count(toClient, id)).toBeLessThanOrEqual(count(messages, id));
        denials += JSON.stringify(toClient).split("Denied (").length - 1;
      },
    );
    await fc.assert(property, { seed: 8, numRuns: 150 });
    expect(denials).toBeGreaterThan(10);
  });
});
