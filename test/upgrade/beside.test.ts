// Today's service starts beside a running replica of the release, on a record of many days.
import { Octroi } from "octroi/client";
import { call, DAY, verify } from "../audit/archive.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { releaseFolder, startRelease } from "../support/release.js";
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

let release, service, oldest, bundle;
const found = async (on, query, token = undefined) => {
  const ids = [];
  for (let cursor = ""; cursor !== undefined;) {
    const page = await on.ok("GET", `/v1/decisions?${query}&cursor=${cursor}`, { token });
    ids.push(...page.decisions.map(({ decisionId }) => decisionId));
    cursor = page.next;
  }
  return ids;
};
const pendingChanges = () => service.sql("SELECT octroi.deferred_changes(false)");

beforeAll(async () => {
  bundle = packBundle(settings, { from: releaseFolder });
  release = await startRelease({ bundle });
  for (let from = 1; from <= DAYS; from += 50)
    await release.sql("SELECT octroi.open_day(current_date - n) FROM generate_series($1::int, $2::int) n", [
      from,
      Math.min(from + 49, DAYS),
    ]);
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
afterAll(() => Promise.all([release.stop(), service.stop()]));

test("each replica completes the other's calls, and the release's rows are found by target", async () => {
  const theirs = await release.decide({ ...reading("/srv/a/1.txt"), idempotencyKey: "1" });
  const ours = await service.decide({ ...reading("/srv/a/2.txt"), idempotencyKey: "2" });
  const complete = async (on, { decisionId }) =>
    (await on.api("POST", "/v1/complete", { body: { decisionId, status: "ok" } })).status;
  expect([await complete(service, theirs), await complete(release, ours)]).toEqual([200, 200]);
  expect([await complete(release, theirs), await complete(service, ours)]).toEqual([409, 409]);
  expect(await found(service, "target=/srv/a")).toEqual([ours.decisionId, theirs.decisionId, oldest]);
  expect(await found(release, "subject=u-1&since=1h")).toEqual([ours.decisionId, theirs.decisionId]);
});

test.each([
  ["today's service", "url"],
  ["today's service", "grpcUrl"],
  ["the release", "url"],
  ["the release", "grpcUrl"],
])("calls that are completed together on %s, at its %s, each get their own answer", async (name, field) => {
  const on = name === "the release" ? release : service;
  const client = new Octroi({ url: on[field], token: on.adminToken, timeoutMs: 30_000 });
  const [a, b, denied] = await Promise.all(
    ["/srv/b", "/srv/c", "/etc"].map((path) => client.decide(reading(path))),
  );
  const answers = await Promise.all(
    [a, denied, b, a].map(({ decisionId }, n) =>
      client.complete({ decisionId, status: "ok", result: { n } }).then(
        ({ result }) => result,
        ({ code }) => code,
      ),
    ),
  );
  client.close();
  expect(answers.slice(1, 3)).toEqual(["not_allowed", { n: 2 }]);
  expect([
    [{ n: 0 }, "already_completed"],
    ["already_completed", { n: 3 }],
  ]).toContainEqual([answers[0], answers[3]]);
});

test("the release's indexes and its form of payload stay until it has stopped", async () => {
  async function decideAndRead() {
    const { decisionId } = await service.decide(reading("/etc/../etc/hosts"));
    const [{ content }] = await service.sql("SELECT content FROM octroi.payloads WHERE id = $1", [
      decisionId,
    ]);
    const { request, input, arguments: args } = await service.record(decisionId);
    return { length: content.length, shown: { request, args, targets: input.targets } };
  }
  const full = await decideAndRead();
  expect((await verify(release, { since: "1h" })).faults).toEqual([]);
  await eventually(async () => expect(await pendingChanges()).toHaveLength(9));
  await release.stop();
  await eventually(async () => expect(await pendingChanges()).toEqual([]));
  await eventually(async () => expect((await decideAndRead()).length).toBeLessThan(0.75 * full.length));
  expect((await decideAndRead()).shown).toEqual(full.shown);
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
