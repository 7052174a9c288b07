import pg from "pg";
import { regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { auditKey, octroi, startService } from "../support/service.js";
import {
  call,
  DAY,
  dayName,
  exportText,
  fileOf,
  officeBundle,
  parseLines,
  run,
  startShifted,
  verify,
} from "./archive.js";
import { verifyAsDocumented } from "./documented.js";

const daysAgo = (days) => dayName(Date.now() - days * DAY);
const bundleNamed = (revision) => regoBundle("allow := true", { revision });

describe.each(["postgres", "pglite"])("on %s", (store) => {
  let service, oldest, older, checkpoints;

  // PGlite takes no second connection, so jest reports these as skipped there.
  const withSql = store === "postgres" ? test : test.skip;
  const audit = async (...args) => JSON.parse((await service.cli(["audit", ...args, "--json"])).stdout);
  const isRemoved = async (id) => (await service.record(id)).payloadRemoved === true;
  const expectIntact = async () => expect((await verify(service, { checkpoints })).faults).toEqual([]);

  beforeAll(async () => {
    const first = await startShifted(-9 * DAY, { store, bundle: bundleNamed("behind") });
    for (const revision of ["abandoned", "named"]) await first.push(bundleNamed(revision));
    for (let step = 0; step < 2; step++) await first.ok("POST", "/v1/bundles/rollback");
    await first.push(bundleNamed("shadow"), "?mode=shadow");
    await first.push(officeBundle());
    oldest = await run(first, call());
    await first.stop();

    const where = { store, databaseUrl: first.databaseUrl, dataDir: first.dataDir };
    const second = await startShifted(-5 * DAY, where);
    await second.ok("POST", "/v1/bundles/named/activate");
    await second.ok("POST", "/v1/bundles/rollback");
    older = await run(second, call());
    await second.stop();

    service = await startService(where);
    checkpoints = (await service.ok("GET", "/v1/audit/checkpoints")).checkpoints;
  });
  afterAll(() => service.stop());

  test("a prune drops whole days, keeps the bundles that are needed, and leaves the rest verifiable", async () => {
    const pruned = await audit("prune", "--before", "5d");
    expect(pruned).toEqual({
      before: `${daysAgo(5)}T00:00:00.000Z`,
      days: [9, 8, 7, 6].map(daysAgo),
      bundles: ["abandoned"],
    });
    expect((await service.api("GET", `/v1/decisions/${oldest}`)).status).toBe(404);
    expect(await isRemoved(older)).toBe(false);
    const { bundles } = await service.ok("GET", "/v1/bundles");
    expect(bundles.filter((it) => it.pruned).map(({ revision }) => revision)).toEqual(["abandoned"]);
    await expectIntact();
  });

  test("an erasure takes one subject's arguments, results and approvals, in one tenant or in all", async () => {
    const erin = (tenant, name = "note") => call(name, { text: "erin's own" }, { subject: "erin", tenant });
    const ids = [
      await run(service, erin("acme"), "erin's own"),
      await run(service, erin("globex")),
      await run(service, call()),
    ];
    await service.decide(erin("acme", "pay"));

    expect(await service.cli(["audit", "erase", "--subject", "erin"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("several tenants have that subject"),
    });
    expect(await audit("erase", "--subject", "erin", "--tenant", "acme")).toEqual({
      payloads: 3,
      approvals: 1,
    });
    expect(await Promise.all(ids.map(isRemoved))).toEqual([true, false, false]);
    expect(await service.record(ids[0])).toMatchObject({
      subject: "erin",
      allow: true,
      outcome: { status: "ok" },
    });
    expect(await audit("erase", "--subject", "erin", "--every-tenant")).toEqual({
      payloads: 2,
      approvals: 0,
    });
    expect(
      JSON.stringify([await exportText(service), await service.ok("GET", "/v1/approvals?status=all")]),
    ).not.toContain("erin's own");
    expect(await verify(service, { checkpoints })).toMatchObject({ intact: true, removedPayloads: 5 });
  });

  test("payloads expire sooner than their rows, and an export of their days still verifies", async () => {
    const early = await run(service, call());
    const late = await run(service, call());
    const lateTime = new Date(parseInt(late.slice(0, 13).replace("-", ""), 16)).toISOString();
    expect(await audit("prune", "--payloads-before", lateTime)).toEqual({ before: lateTime });
    expect(await Promise.all([older, early, late].map(isRemoved))).toEqual([true, true, false]);
    await expectIntact();
    expect(verifyAsDocumented(parseLines(await exportText(service)), [], auditKey)).toBe(true);

    const file = fileOf(await exportText(service, `?since=${daysAgo(5)}&until=${daysAgo(4)}`));
    const flags = ["--file", file, "--since", daysAgo(5), "--until", daysAgo(4)];
    expect(
      await octroi(["audit", "verify", ...flags], { env: { OCTROI_AUDIT_KEY: auditKey } }),
    ).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("2 payloads were removed"),
    });
  });

  test("only an admin removes anything, and each removal is on record", async () => {
    const token = await service.token("auditor");
    for (const [path, body] of [
      ["prune", { before: "1d" }],
      ["erase", { subject: "u-1" }],
    ]) {
      expect((await service.api("POST", `/v1/audit/${path}`, { token, body })).status).toBe(403);
    }
    const { acts } = await service.ok("GET", "/v1/acts?since=1h");
    expect(acts.map(({ name }) => name).slice(1)).toEqual([
      "record.expire",
      "record.erase",
      "record.erase",
      "bundle.prune",
      "record.prune",
    ]);
  });

  withSql("an erasure does not explain a later payload's absence", async () => {
    const id = (await service.decide(call("note", {}, { subject: "erin" }))).decisionId;
    const [{ content }] = await service.sql("DELETE FROM octroi.payloads WHERE id = $1 RETURNING content", [
      id,
    ]);
    expect((await verify(service)).faults).toMatchObject([{ id, code: "payload_missing" }]);
    await service.sql("INSERT INTO octroi.payloads VALUES ($1, $2)", [id, content]);
  });

  withSql(
    "a prune that waits for a long reader holds up no decision, and one that was cut off is finished later",
    async () => {
      const reader = new pg.Client(service.databaseUrl);
      await reader.connect();
      await reader.query("BEGIN; SELECT count(*) FROM octroi.records, octroi.payloads");
      const pruning = service.api("POST", "/v1/audit/prune", { body: { before: "1ms" } });
      const waiting = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
      await eventually(async () => expect(await service.sql(`SELECT pid ${waiting}`)).toHaveLength(1));
      const today = await run(service, call());
      await service.sql(`SELECT pg_cancel_backend(pid) ${waiting}`);
      expect((await pruning).status).toBe(503);
      await reader.end();
      await expectIntact();

      // The retention setting does the same as the command.
      const replica = await startService({
        databaseUrl: service.databaseUrl,
        config: { retention: { records: "1d" } },
      });
      await eventually(async () =>
        expect((await service.ok("GET", "/v1/acts?limit=1")).acts).toMatchObject([
          { name: "bundle.prune", caller: { id: "retention" }, details: { revisions: ["named"] } },
        ]),
      ).finally(replica.stop);
      expect((await service.api("GET", `/v1/decisions/${older}`)).status).toBe(404);
      await service.ok("POST", "/v1/audit/prune", { body: { before: "1ms" } });
      expect(await isRemoved(today)).toBe(false);
      await expectIntact();
    },
  );
});
