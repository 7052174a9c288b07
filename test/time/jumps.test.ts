// A running service whose clock, or whose database's, jumps and comes back.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { authorize } from "../../clients/typescript/src/enforce/authorize.js";
import { Octroi } from "../../clients/typescript/src/index.js";
import { timeOfId } from "../../server/audit/id.js";
import { call, DAY, dayName, officeBundle, verify } from "../audit/archive.js";
import { relayTo } from "../client/loopback.js";
import { eventually } from "../support/eventually.js";
import { startService } from "../support/service.js";

const JUMP = 26 * 3_600_000;
const JOB_MS = 100;
let service;

beforeAll(async () => {
  service = await startService({
    bundle: officeBundle(),
    config: { retention: { records: "7d" }, limits: { allow: "10m" } },
    timing: { intervals: { heartbeat: JOB_MS, sweep: JOB_MS, retention: JOB_MS } },
  });
});
afterEach(() => shiftBoth(0));
afterAll(() => service.stop());

const post = (path, body) => service.api("POST", path, { body });
const redeem = async ({ ticket }) => (await post("/v1/redeem", { ticket })).body.code ?? "redeemed";
const complete = async ({ decisionId }) =>
  (await post("/v1/complete", { decisionId, status: "ok" })).body.code;
const ticketed = () => service.decide(call("send", {}, { idempotencyKey: randomUUID() }));
const shiftOf = ({ decisionId }) =>
  Math.round((timeOfId(decisionId) - Date.now()) / 3_600_000) * 3_600_000 + 0;
const logged = (text) => service.output.filter((line) => line.includes(text)).length;

/** Resolves once the service allows again, has said so, and dates its decisions by the shifted clocks. */
async function shiftBoth(ms) {
  await service.shiftClocks({ host: ms, database: ms });
  await eventually(async () => {
    const decision = await service.decide(call());
    expect([decision.allow, shiftOf(decision)]).toEqual([true, ms]);
    // A host's clock that is set back ends the denials at once, but the log follows at the next heartbeat.
    expect(logged("agree again")).toBe(logged("Every call is denied"));
  });
}

test.each([
  ["host", JUMP],
  ["host", -JUMP],
  ["database", JUMP],
  ["database", -JUMP],
])("while the %s's clock is %d ms off, the replica says so and denies", async (which, ms) => {
  const before = await ticketed();
  const complaints = logged("Every call is denied");
  await service.shiftClocks({ [which]: ms });
  await eventually(() => expect(logged("Every call is denied")).toBeGreaterThan(complaints));

  const message = expect.stringMatching(/clock is 936\d\d s (ahead of|behind) the database's/);
  const denial = await service.decide(call());
  expect(denial).toMatchObject({ allow: false, reasons: [{ code: "unavailable", message }] });
  expect(shiftOf(denial)).toBe(0);
  expect((await service.api("GET", "/readyz")).body).toMatchObject({ status: 503, detail: message });
  expect(await redeem(before)).toBe("unavailable");
  expect((await post("/v1/audit/prune", { before: "1d" })).status).toBe(503);

  await shiftBoth(0);
  for (const decision of [before, await ticketed()])
    expect([await redeem(decision), await redeem(decision)]).toEqual(["redeemed", "ticket_spent"]);
});

test("after both clocks were ahead, a ticket is spent once, and one from the future is void", async () => {
  await shiftBoth(JUMP);
  expect(logged("both jumped")).toBeGreaterThan(0);
  const future = await ticketed();
  await shiftBoth(0);
  const decision = await ticketed();
  expect([await redeem(decision), await redeem(decision)]).toEqual(["redeemed", "ticket_spent"]);
  expect(await redeem(future)).toBe("ticket_expired");
});

test("an approval from the future allows nothing", async () => {
  const token = await service.token("approver", { subject: { id: "f-1", roles: ["finance"] } });
  await shiftBoth(JUMP);
  const { approval } = await service.decide(call("pay"));
  await service.ok("POST", `/v1/approvals/${approval.id}/approve`, { token });
  await shiftBoth(0);
  expect((await service.decide(call("pay"))).reasons[0].code).toBe("approval_required");
});

test("a guard whose clock is behind does not use an allow that expired on its way", async () => {
  await shiftBoth(JUMP);
  const relay = await relayTo(service.url);
  const client = new Octroi({ url: relay.url, token: service.adminToken, timeoutMs: 60_000 });
  try {
    expect((await authorize({ client }, call())).allow).toBe(true);
    relay.intercept = async (_, forward) => {
      relay.intercept = undefined;
      const allow = await forward();
      await sleep(60);
      return { ...allow, expiresAt: new Date(timeOfId(allow.decisionId) + 50).toISOString() };
    };
    expect((await authorize({ client, resolveLinks: false }, call())).reasons[0].code).toBe("expired");
  } finally {
    relay.close();
  }
});

test("a call that was completed while both clocks were behind stays completed", async () => {
  const decisions = [await service.decide(call()), await ticketed()];
  await shiftBoth(-3 * DAY);
  expect(await Promise.all(decisions.map(complete))).toEqual([undefined, undefined]);
  await shiftBoth(0);
  expect(await Promise.all(decisions.map(complete))).toEqual(["already_completed", "already_completed"]);
  expect(await redeem(decisions[1])).toBe("ticket_spent");
});

test("a jump of a year that is undone loses no row, key, block or place in the feed", async () => {
  const keyed = call("send", {}, { idempotencyKey: "kept" });
  const first = await service.decide(keyed);
  await complete(first);
  await post("/v1/blocks", { subject: "blocked", reason: "test", for: "1h" });

  await shiftBoth(365 * DAY);
  // Any change makes the replica reload its blocks.
  await service.token("auditor");
  // The jobs are running: they remove what is old by the earlier time too.
  await service.sql(`SELECT octroi.open_day('${dayName(Date.now() - 30 * DAY)}')`);
  await service.sql("INSERT INTO octroi.budgets VALUES ('old', 1, now() - interval '30 days')");
  await eventually(async () => {
    expect(await service.sql("SELECT FROM octroi.budgets")).toEqual([]);
    expect(await service.sql("SELECT FROM octroi.records WHERE reason = 'record.prune'")).not.toEqual([]);
  });
  await sleep(JOB_MS);
  const { cursor } = await follow();
  await shiftBoth(0);

  expect((await service.record(first.decisionId)).allow).toBe(true);
  const again = await service.decide(keyed);
  expect(again.reasons[0].code).toBe("duplicate");
  expect((await service.decide(call("note", {}, { subject: "blocked" }))).reasons[0].code).toBe("blocked");
  expect((await follow(cursor)).ids).toContain(again.decisionId);
});

test("the record verifies after all of that", async () => {
  expect(await verify(service)).toMatchObject({ intact: true, faults: [] });
});

async function follow(cursor, ids = []) {
  const page = (await post("/v1/audit/feed", { cursor })).body;
  ids.push(...page.rows.map(({ id }) => id));
  return page.more ? follow(page.cursor, ids) : { cursor: page.cursor, ids };
}
