// A replica that is still running when its database is migrated.
import { codeOf, complete, newClerk, office, redeem } from "../state/office.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { releaseOf, SCHEMAS } from "../support/release.js";
import { startService } from "../support/service.js";

/** So long that a replica never stops merely because its copies are stale. */
const config = { limits: { stale: "10m", allow: "10m" } };
const started = [];
const own = async (starting) => started[started.push(await starting) - 1];
afterEach(() => Promise.all(started.splice(0).map((replica) => replica.stop())));

const untilNotReady = (replica) =>
  eventually(async () => expect((await replica.api("GET", "/readyz")).status).toBe(503));

test.each(SCHEMAS)(
  "one of schema %i allows and changes nothing more, and finishes its calls",
  async (schema) => {
    const release = await releaseOf(schema);
    const old = await own(release.start({ config, bundle: packBundle(office, { from: release.folder }) }));
    const clerk = newClerk();
    const read = await old.decide(clerk("look"));
    const keyed = await old.decide(clerk("remove", { id: "1" }, { idempotencyKey: "k" }));
    const ticketed = await old.decide(clerk("remove", { id: "2" }));
    const service = await own(startService({ config, databaseUrl: old.databaseUrl }));

    const refused = [
      await old.api("POST", "/v1/decide", { body: clerk("look") }),
      await old.api("POST", "/v1/decide", { body: clerk("remove", { id: "3" }, { idempotencyKey: "l" }) }),
      await redeem(old, ticketed.ticket),
      await old.api("POST", "/v1/tokens", { body: { role: "admin" } }),
      await old.api("POST", "/v1/audit/erase", { body: { subject: clerk.subject.id } }),
    ];
    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 503));
    await untilNotReady(old);

    for (const running of [read, keyed]) {
      expect((await complete(old, running, { result: "done" })).status).toBe(200);
      expect(await service.record(running.decisionId)).toMatchObject({
        outcome: { status: "ok" },
        arguments: {},
      });
    }
    expect((await redeem(service, ticketed.ticket)).status).toBe(200);
    expect(codeOf(await service.decide(clerk("look")))).toBe("granted");
    expect(await old.stop()).toBe(0);
    expect((await service.ok("POST", "/v1/audit/verify", { body: {} })).faults).toEqual([]);
    await expect(own(release.start({ databaseUrl: old.databaseUrl }))).rejects.toThrow("upgrade Octroi");
  },
);

test("one of today's denies once the schema has moved on, says why, and finishes its calls", async () => {
  const service = await own(startService({ config, bundle: packBundle(office) }));
  const running = await service.decide(newClerk()("look"));
  await service.sql("INSERT INTO octroi.migrations SELECT max(version) + 1 FROM octroi.migrations");
  await untilNotReady(service);
  expect(await service.decide(newClerk()("look"))).toMatchObject({
    allow: false,
    reasons: [{ code: "unavailable", message: expect.stringContaining("upgrade Octroi") }],
  });
  expect((await complete(service, running)).status).toBe(200);
});
