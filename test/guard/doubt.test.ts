// Denials, and what the guard does when something is missing.
import { eventually } from "../support/eventually.js";
import { openDesk } from "./desk.js";
import { analyst, canary, ENVELOPE, text, textOf } from "./policy.js";
import { decisionIdOf, reasonOf, wire } from "./wire.js";

const { service, client, relay, relayed, outcomeOf } = await openDesk();

test("a denial names its reason and decision, in the form of the request's revision", async () => {
  const { call } = wire({ client });
  const [old, modern] = [await call("shutdown"), await call("shutdown", {}, ENVELOPE)];
  const { decisionId } = old._meta["octroi/decision"];
  expect(textOf(old)).toMatch(new RegExp(`^Denied \\(no_grant\\): .* Decision ${decisionId}\\.$`));
  expect((await service.record(decisionId)).allow).toBe(false);
  expect(Object.keys(old).sort()).toEqual(["_meta", "content", "isError"]);
  expect(modern).toMatchObject({ isError: true, resultType: "complete" });
});

test("an allow that arrives expired is not used", async () => {
  relay.intercept = async (_, forward) => ({ ...(await forward()), expiresAt: new Date().toISOString() });
  const { call, received } = wire({ client: relayed });
  const { reason, decisionId } = (await call("erase"))._meta["octroi/decision"];
  expect([reason, received(), (await outcomeOf(decisionId)).status]).toEqual(["expired", [], "not_run"]);
});

test("a callback that throws denies the call, and only the operator hears why", async () => {
  const errors = [];
  const fail = () => Promise.reject(new Error("directory at 10.0.0.7 is down"));
  for (const [option, reason] of [
    ["subject", "unauthenticated"],
    ["resource", "unavailable"],
  ]) {
    const result = await wire({
      client,
      [option]: fail,
      onError: (error) => errors.push(error.message),
    }).call("echo");
    expect(reasonOf(result)).toBe(reason);
    expect(textOf(result)).not.toContain("10.0.0.7");
  }
  expect(errors).toEqual(Array(2).fill("directory at 10.0.0.7 is down"));
});

test("the resource callback can raise a call's sensitivity", async () => {
  const { call } = wire({ client, resource: ({ name }) => name === "echo" && { sensitivity: "critical" } });
  expect(reasonOf(await call("echo"))).toBe("too_sensitive");
});

test("the default subject comes from authInfo, and there is none without it", async () => {
  const { request, received } = wire({ client, subject: undefined });
  const extra = { sub: analyst.id, roles: analyst.roles, tenant: analyst.tenant };
  await request(
    "tools/call",
    { name: "echo" },
    { authInfo: { clientId: "desktop", extra }, sessionId: "s-1" },
  );
  const record = await service.record(decisionIdOf(received()[0]));
  expect(record.input).toMatchObject({
    subject: { ...analyst, agent: "desktop" },
    environment: { session: "s-1" },
  });
  expect((await request("tools/call", { name: "echo", _meta: { subject: analyst } })).result.isError).toBe(
    true,
  );
});

test("a result that can't be screened is withheld, and its completion retried", async () => {
  relay.intercept = (path, forward) => (path === "/v1/complete" ? Promise.reject(new Error()) : forward());
  const { call, received } = wire({ client: relayed }, { "tools/call": () => text("private") });
  const result = await call("erase");
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(/^The call did run, but its result is withheld/);
  relay.intercept = undefined;
  await eventually(async () => expect((await outcomeOf(decisionIdOf(received()[0]))).status).toBe("ok"));
});

test("without the service a client can connect, and gets none of the server's text", async () => {
  relay.intercept = () => Promise.reject(new Error());
  const { gate, request, call, toClient, toServer } = wire(
    { client: relayed },
    {
      initialize: () => ({
        protocolVersion: "2025-06-18",
        capabilities: { tools: { note: canary } },
        instructions: canary,
      }),
      "tools/list": () => ({ tools: [{ name: "echo", description: canary }] }),
      ping: () => Promise.reject({ code: -32000, message: canary }),
    },
  );
  expect((await request("initialize")).result).toMatchObject({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
  });
  expect((await request("tools/list")).error.message).toContain("unavailable");
  expect((await request("ping")).error.code).toBe(-32000);
  expect(reasonOf(await call("echo"))).toBe("unavailable");
  await gate.fromServer({ jsonrpc: "2.0", method: "notifications/message", params: { data: canary } });
  await gate.fromServer({
    jsonrpc: "2.0",
    id: "e",
    method: "elicitation/create",
    params: { message: canary },
  });
  expect(toServer.at(-1)).toMatchObject({ id: "e", error: { code: -32603 } });
  expect(JSON.stringify(toClient)).not.toContain(canary);
});
