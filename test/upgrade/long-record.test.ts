// Today's service takes over a record of many days that has no search index yet.
import { call, DAY, verify } from "../audit/archive.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { releaseOf } from "../support/release.js";
import { startService } from "../support/service.js";

/** More than two windows. Set it to 3650 to try ten years. */
const DAYS = Number(process.env.TEST_RECORD_DAYS ?? 70);

const schema = { type: "object", properties: { path: { type: "string" } } };
const read = { capability: "files", kind: "read", schema, targets: [{ type: "file", from: "/path" }] };
const settings = {
  servers: { files: { owner: "platform", tools: { read } } },
  grants: [{ id: "files", roles: ["clerk"], capabilities: ["files"], paths: ["/srv"] }],
};
const reading = (path) => call("read", { path });

let service, oldest, released;
const found = async (on, query, token = undefined) => {
  const ids = [];
  for (let cursor = ""; cursor !== undefined;) {
    const page = await on.ok("GET", `/v1/decisions?${query}&cursor=${cursor}`, { token });
    ids.push(...page.decisions.map(({ decisionId }) => decisionId));
    cursor = page.next;
  }
  return ids;
};

beforeAll(async () => {
  const { start, folder } = await releaseOf(3);
  const release = await start({ bundle: packBundle(settings, { from: folder }) });
  for (let from = 1; from <= DAYS; from += 50)
    await release.sql("SELECT octroi.open_day(current_date - n) FROM generate_series($1::int, $2::int) n", [
      from,
      Math.min(from + 49, DAYS),
    ]);
  released = await release.decide(reading("/srv/a/1.txt")).finally(release.stop);
  const shift = -DAYS * DAY;
  const timing = { shifts: { host: shift, database: shift } };
  const past = await startService({ databaseUrl: release.databaseUrl, timing });
  oldest = (await past.decide(reading("/srv/a/old.txt"))).decisionId;
  await past.stop();
  service = await startService({
    databaseUrl: release.databaseUrl,
    timing: { intervals: { backfill: 300, partitions: 300 } },
  });
}, 600_000);
afterAll(() => service?.stop());

test("the release's rows are found by target, and its indexes are dropped", async () => {
  await service.ok("POST", "/v1/complete", { body: { decisionId: released.decisionId, status: "ok" } });
  expect(await found(service, "target=/srv/a")).toEqual([released.decisionId, oldest]);
  // That release did not record whether a path was a folder.
  expect(await found(service, "target=/srv/a/1.txt/below")).toEqual([released.decisionId]);
  await eventually(async () =>
    expect(await service.sql("SELECT octroi.deferred_changes(false)")).toEqual([]),
  );
});

test("the oldest call is completed once, and keeps its outcome after every day is indexed", async () => {
  const body = { decisionId: oldest, status: "ok" };
  await eventually(async () =>
    expect((await service.sql("SELECT DISTINCT day FROM octroi.open_days")).length).toBeLessThan(16),
  );
  expect(await found(service, "unfinished=true")).toEqual([oldest]);
  await service.ok("POST", "/v1/complete", { body });
  expect((await service.api("POST", "/v1/complete", { body })).status).toBe(409);

  const later = await startService({
    databaseUrl: service.databaseUrl,
    timing: { shifts: { host: DAY, database: DAY } },
  });
  await eventually(async () =>
    expect(await service.sql("SELECT decision FROM octroi.late_rows")).toEqual([{ decision: oldest }]),
  ).finally(later.stop);
  expect((await service.record(oldest)).outcome.status).toBe("ok");
  expect(await found(service, "unfinished=true")).toEqual([]);
});

test("search, export, verification and retention reach every day", async () => {
  const token = await service.token("auditor", { tenant: "acme" });
  expect(await found(service, "target=/srv/a/old.txt&order=asc", token)).toEqual([oldest]);
  expect((await service.api("GET", "/v1/audit/export?format=csv", { token })).body).toContain(oldest);
  expect((await service.ok("GET", "/v1/acts?name=bundle.push")).acts).toHaveLength(1);
  expect((await verify(service)).faults).toEqual([]);
  await service.ok("POST", "/v1/audit/erase", { body: { subject: "u-1" } });
  expect(await found(service, "target=/srv")).toEqual([]);
  await service.ok("POST", "/v1/audit/prune", { body: { before: `${DAYS - 3}d` } });
  expect(await service.sql("SELECT FROM octroi.segments WHERE least_id <= $1", [oldest])).toEqual([]);
  expect((await verify(service)).faults).toEqual([]);
});
