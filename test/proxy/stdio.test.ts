import { listUpstreamTools } from "../../clients/proxy/list-tools.js";
import { deskSettings, textOf } from "../guard/policy.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { octroi, startService } from "../support/service.js";
import { AS_ANALYST, SCRIPTED, startProxy } from "./run.js";

let service, proxy;
const start = (env, command = SCRIPTED, flags = AS_ANALYST) =>
  startProxy(service, ["--server", "desk", ...flags, "--", ...command], env);
const callLine = (id, params) =>
  `{"jsonrpc":"2.0",${id ? `"id":${id},` : ""}"method":"tools/call","params":${params}}`;
const reportOf = async (from) => JSON.parse(textOf((await from.call("echo")).result));

beforeAll(async () => {
  service = await startService({ bundle: packBundle(deskSettings()) });
  proxy = start({ DATABASE_URL: "octroi's", OCTROI_ADMIN_TOKEN: "octroi's", API_KEY: "the server's" });
});
afterAll(() => Promise.all([proxy.stop(), service.stop()]));

test("the server inherits its own variables and none of Octroi's", async () => {
  expect((await reportOf(proxy)).variables).toEqual(["API_KEY"]);
});

test("the server receives only what was decided, however the call is wrapped or spelled", async () => {
  proxy.write(`[${callLine(1, '{"name":"shutdown"}')},${callLine(2, '{"name":"echo"}')}]`);
  proxy.write(callLine(undefined, '{"name":"shutdown"}'));
  proxy.write(callLine(3, '{"name":"shutdown","name":"echo","Name":"shutdown"}'));
  proxy.write(callLine(4, '{"name":"echo","name":"shutdown"}'));
  const replies = await Promise.all([1, 2, 3, 4].map(proxy.lineFor));
  expect(replies.map((line) => line.includes("Denied (no_grant)"))).toEqual([true, false, false, true]);
  expect((await reportOf(proxy)).calls.join()).not.toContain("shutdown");
});

test("a long number in an argument is refused by name, and one in a result is kept", async () => {
  proxy.write(callLine(5, '{"name":"echo","arguments":{"account":9007199254740993}}'));
  expect(await proxy.lineFor(5)).toMatch(/invalid_request.*\/account cannot be carried exactly/);
  const structured = '"structuredContent":{"account":9007199254740993,"rate":0.10000000000000000001}';
  const { id } = await proxy.call("echo", { raw: `{"content":[],${structured}}` });
  expect(await proxy.lineFor(id)).toContain(structured);
});

test("over gRPC, which has only doubles, such a result is withheld by name, and a list is rounded", async () => {
  const other = start({ OCTROI_URL: service.grpcUrl });
  const { result } = await other.call("echo", { raw: '{"structuredContent":{"account":9007199254740993}}' });
  expect(textOf(result)).toMatch(/did run.*\/structuredContent\/account cannot be carried exactly/);
  expect((await other.request("prompts/list")).result.prompts).toEqual([{ name: "greet", max: 2 ** 63 }]);
  await other.stop();
});

test("an unreadable or oversized request gets a clear error, and the next is served", async () => {
  proxy.write("not json");
  proxy.write(callLine(6, `{"name":"echo","arguments":{"say":"${"x".repeat(17 << 20)}"}}`));
  proxy.write(callLine(7, `{"name":"echo","_meta":{"deep":${"[".repeat(100_000)}${"]".repeat(100_000)}}}`));
  expect(await proxy.lineFor(null)).toContain("not valid JSON");
  expect(await proxy.lineFor(6)).toContain("larger than 16 MiB");
  expect(await proxy.lineFor(7)).toContain("Invalid request");
  expect(textOf((await proxy.call("echo", { say: "hello" })).result)).toBe("hello");
});

test.each([
  [{ size: 17 << 20 }, "larger than 16 MiB"],
  [{ raw: "{NaN}" }, "not valid JSON"],
])("a reply of %j is an error, and its outcome is recorded", async (args, cause) => {
  const key = { "octroi/idempotencyKey": cause };
  const { error } = await proxy.call("erase", args, key);
  expect(error.message).toMatch(new RegExp(`did run.*${cause}`));
  const { calls } = await reportOf(proxy);
  const { decisionId } = JSON.parse(calls.at(-2)).params._meta["octroi/caller"];
  expect((await service.record(decisionId)).outcome.status).toBe("error");
});

test("the server's log is screened", async () => {
  await proxy.call("echo", { log: "connecting with PASSWORD=swordfish" });
  await eventually(() => expect(proxy.log).toContainEqual("connecting with PASSWORD=[REDACTED:credential]"));
});

test("a server that dies gives every waiting call an error, and ends the proxy", async () => {
  const other = start();
  const waiting = other.call("echo", { sleep: 60_000 }, { progressToken: 1 });
  await eventually(() => expect(other.lines).toHaveLength(1));
  for (const { error } of await Promise.all([waiting, other.call("echo", { exit: 3 })])) {
    expect(error.message).toMatch(/^The server exited \(code 3\)/);
  }
  expect(await other.exited).toBe(1);
});

test("a burst of log messages arrives whole, ahead of its result", async () => {
  const flood = { flood: 100, length: 80, method: "notifications/message", say: "done" };
  expect(textOf((await proxy.call("echo", flood)).result)).toBe("done");
  expect(proxy.lines.filter((line) => line.includes(flood.method))).toHaveLength(100);
});

test("requests past the quota are refused by name, until those that fill it are cancelled", async () => {
  const ids = ["a", "b", "c"];
  const params = { hold: "x".repeat(11 << 20), _meta: { unanswered: true } };
  for (const id of ids) proxy.write(JSON.stringify({ jsonrpc: "2.0", id, method: "ping", params }));
  expect((await proxy.request("ping")).error.message).toMatch(/limit of 32 MiB .* Nothing was run/);
  for (const requestId of ids)
    proxy.write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } }));
  await eventually(async () => expect((await proxy.request("ping")).result).toEqual({}));
});

test("the proxy's own token, when it is refused, is named to the model and in the log", async () => {
  const other = start({ OCTROI_TOKEN: "revoked" });
  expect(textOf((await other.call("echo")).result)).toContain("Denied (invalid_token)");
  await other.stop();
  expect(other.log).toContainEqual(expect.stringContaining("the token is unknown or was revoked"));
});

test("a server that cannot start is named", async () => {
  const other = start({}, ["/no/such/server"]);
  expect([await other.exited, other.log]).toEqual([1, ["octroi: The server could not be started (ENOENT)"]]);
});

test("a token bound to a subject needs no flags; at the end of input calls finish and the server ends", async () => {
  const other = start(
    { OCTROI_TOKEN: await service.token("enforcer", { subject: { id: "u-5", roles: ["analyst"] } }) },
    SCRIPTED,
    [],
  );
  other.child.stdin.end(callLine(1, '{"name":"echo","arguments":{"sleep":100}}'));
  expect(await other.exited).toBe(0);
  const { calls, pid } = JSON.parse(textOf(JSON.parse(other.lines[0]).result));
  expect(JSON.parse(calls[0]).params._meta["octroi/caller"].subject).toBe("u-5");
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test.each([
  [[], "either a command"],
  [["--upstream", "ftp://localhost/"], "--upstream takes an http"],
  [["--role", "admin", "--", "server"], "need --subject"],
  [["--listen", "8760", "--", "server"], "HOST:PORT"],
  [["--subject", "u-17", "--listen", "0.0.0.0:0", "--", "server"], "loopback only"],
])("bad flags are named: %j", async (flags, message) => {
  const env = { OCTROI_URL: service.url, OCTROI_TOKEN: service.adminToken };
  expect(await octroi(["proxy", "--server", "desk", ...flags], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});

test("listUpstreamTools reads every page, and names a server that fails", async () => {
  expect(await listUpstreamTools({ command: SCRIPTED })).toEqual([{ name: "shutdown" }, { name: "echo" }]);
  await expect(listUpstreamTools({ command: [process.execPath, "-e", "process.exit(2)"] })).rejects.toThrow(
    "exited (code 2)",
  );
});
