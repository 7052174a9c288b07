// Nothing depends on a session's settings, whether they come from the database or from a pooler's last client.
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { openPostgres } from "../../server/store/postgres.js";
import { call, DAY, officeBundle, run, verify } from "../audit/archive.js";
import { createDatabase, sql, startService } from "../support/service.js";
import { createOddDatabase, ODD_SETTINGS } from "./odd-database.js";
import { startPgBouncer } from "./pgbouncer.js";

const log = pino({ level: "silent" });

async function expectUsualResults(url) {
  const store = openPostgres({ url, timeoutMs: 5000, log });
  const [time, bytes] = [new Date("2031-05-06T23:08:09.010Z"), Buffer.from([0, 92, 255])];
  const read = (db) =>
    db.query(
      `SELECT $1::timestamptz AS time, $1::timestamptz::date::text AS day, $2::bytea AS bytes, $3::text[] AS list,
         length($4) AS length, 0.1::float8 + 0.2 AS sum, 'a\\b' AS literal, now() > '2020-01-01' AS "isBuiltIn",
         current_setting('transaction_isolation') AS isolation, current_setting('synchronous_commit') AS commit`,
      [time, bytes, ["a", null], "é鍵"],
    );
  const rows = await Promise.all([read(store.record), store.state.transaction(read)]).finally(store.close);
  const expected = {
    ...{ time, day: "2031-05-06", bytes, list: ["a", null], length: 2, sum: 0.1 + 0.2, literal: "a\\b" },
    ...{ isBuiltIn: true, isolation: "read committed", commit: "on" },
  };
  expect(rows).toEqual([[expected], [expected]]);
}

test("a database's settings change no result", async () => expectUsualResults(await createOddDatabase()));

test("nor do a URL's", async () =>
  expectUsualResults(
    `${await createDatabase()}?options=-c%20datestyle=German%20-c%20synchronous_commit=local`,
  ));

test("nor do those that another client left in PgBouncer, and none is left for the next", async () => {
  const bouncer = await startPgBouncer(await createDatabase());
  try {
    const { client_encoding, ...settings } = ODD_SETTINGS;
    const statements = Object.entries(settings).map(([name, value]) => `SET ${name} = ${value}`);
    await sql(bouncer.url, `${statements.join(";")}; SET client_encoding = ${client_encoding}`);
    await expectUsualResults(bouncer.url);
    const [{ search_path }] = await sql(bouncer.url, "SHOW search_path");
    expect(["decoy, pg_catalog", '"$user", public']).toContain(search_path);
  } finally {
    await bouncer.stop();
  }
});

describe("a service behind PgBouncer, on a database with unusual settings", () => {
  let bouncer, service;
  beforeAll(async () => {
    bouncer = await startPgBouncer(await createOddDatabase());
    service = await startService({ databaseUrl: bouncer.url, bundle: officeBundle() });
  });
  afterAll(() => service.stop().then(bouncer.stop));

  test("refuses an expired token", async () => {
    const [brief, lasting] = [
      await service.token("auditor", { expires: "1ms" }),
      await service.token("auditor"),
    ];
    await sleep(2);
    const statusWith = async (token) => (await service.api("GET", "/v1/decisions", { token })).status;
    expect([await statusWith(brief), await statusWith(lasting)]).toEqual([401, 200]);
  });

  test("ends a block at its time", async () => {
    const body = { subject: "blocked", reason: "test", for: "1d" };
    const { expiresAt } = await service.ok("POST", "/v1/blocks", { body });
    expect(Math.round((Date.parse(expiresAt) - Date.now()) / DAY)).toBe(1);
    expect((await service.ok("GET", "/v1/blocks")).blocks).toMatchObject([{ expiresAt }]);
    expect((await service.decide(call("note", {}, { subject: "blocked" }))).reasons[0].code).toBe("blocked");
  });

  test("allows a keyed call once, and redeems its ticket once", async () => {
    const keyed = call("send", {}, { idempotencyKey: "k" });
    const decisions = await Promise.all([keyed, keyed, keyed].map((each) => service.decide(each)));
    const allowed = decisions.filter(({ allow }) => allow);
    expect(allowed).toHaveLength(1);
    const redeem = async () =>
      (await service.api("POST", "/v1/redeem", { body: { ticket: allowed[0].ticket } })).status;
    expect((await Promise.all([redeem(), redeem()])).sort()).toEqual([200, 409]);
  });

  test("keeps a record that a tenant's auditor can read, and that verifies after a prune", async () => {
    const id = await run(service, call("note", { text: "é鍵\\" }));
    const token = await service.token("auditor", { tenant: "acme" });
    expect((await service.ok("GET", `/v1/decisions/${id}`, { token })).outcome.status).toBe("ok");
    await service.sql("SELECT octroi.open_day('2020-02-03')");
    const { days } = await service.ok("POST", "/v1/audit/prune", { body: { before: "30d" } });
    expect(days).toEqual(["2020-02-03"]);
    expect(await verify(service)).toMatchObject({ intact: true });
  });
});
