// Commits that wait for a synchronous standby which never comes.
import { pino } from "pino";
import { openPostgres } from "../../server/store/postgres.js";
import { call, officeBundle } from "../audit/archive.js";
import { eventually } from "../support/eventually.js";
import { startPostgres } from "../support/postgres.js";
import { createDatabase, sql, startService } from "../support/service.js";
import { startPgBouncer } from "./pgbouncer.js";

const log = pino({ level: "silent" });
let cluster;

beforeAll(async () => (cluster = await startPostgres({ settings: { fsync: "off" } })));
afterEach(() => requireStandby(""));
afterAll(() => cluster.remove());

async function requireStandby(name) {
  await sql(cluster.url, `ALTER SYSTEM SET synchronous_standby_names = '${name}'`);
  // The checkpointer tells the other processes of the change, and rereads its settings before a checkpoint.
  await sql(cluster.url, "SELECT pg_reload_conf()");
  await eventually(async () =>
    expect(await sql(cluster.url, "SHOW synchronous_standby_names")).toEqual([
      { synchronous_standby_names: name },
    ]),
  );
  await sql(cluster.url, "CHECKPOINT");
}

async function backends(url, condition = "true") {
  const query = `SELECT pid FROM pg_stat_activity WHERE datname = $1 AND ${condition}`;
  return sql(cluster.url, query, [new URL(url).pathname.slice(1)]);
}

async function newTable() {
  const url = await createDatabase(cluster.url);
  await sql(url, "CREATE TABLE public.rows ()");
  return url;
}

const write = (db) => db.query("INSERT INTO public.rows DEFAULT VALUES");

test.each(["directly", "through PgBouncer"])(
  "%s, no time-out adds a backend, and the store recovers",
  async (how) => {
    const url = await newTable();
    const bouncer = how === "directly" ? undefined : await startPgBouncer(url);
    const store = openPostgres({ url: bouncer?.url ?? url, timeoutMs: 250, log });
    try {
      await requireStandby("absent");
      for (let round = 0; round < 6; round++) {
        const writes = Array.from({ length: 10 }, () => [
          write(store.record),
          store.state.transaction(write),
        ]);
        expect(new Set((await Promise.allSettled(writes.flat())).map(({ status }) => status))).toEqual(
          new Set(["rejected"]),
        );
      }
      // The two pools that were used, and the monitor.
      await eventually(async () => expect((await backends(url)).length).toBeLessThanOrEqual(4 + 8 + 1));
      expect(await backends(url, "wait_event = 'SyncRep'")).not.toEqual([]);

      await requireStandby("");
      await eventually(() => Promise.all([write(store.record), store.state.transaction(write)]));
    } finally {
      await store.close();
      await bouncer?.stop();
    }
  },
);

test("a commit whose wait for the standby is cancelled has failed", async () => {
  const url = await newTable();
  const store = openPostgres({ url, timeoutMs: 30_000, log });
  await requireStandby("absent");
  const outcome = write(store.record).catch((error) => error.message);
  const pid = await eventually(async () => (await backends(url, "wait_event = 'SyncRep'"))[0].pid);
  await sql(cluster.url, "SELECT pg_cancel_backend($1)", [pid]);
  expect(await outcome.finally(store.close)).toMatch("did not reach the synchronous standby");
});

test("no allow is given, not even to a retry that finds its first attempt's commit", async () => {
  const databaseUrl = await createDatabase(cluster.url);
  const config = { limits: { database: "2s", allow: "10m", stale: "10m" } };
  const service = await startService({ databaseUrl, bundle: officeBundle(), config });
  try {
    const ask = (body) => service.api("POST", "/v1/decide", { body });
    const keyed = call("send", {}, { idempotencyKey: "k", requestId: "r" });
    await requireStandby("absent");
    expect((await Promise.all([ask(call()), ask(keyed)])).map(({ status }) => status)).toEqual([503, 503]);

    // Ending a backend that waits makes its commit visible, as a restart of the primary does.
    for (const { pid } of await backends(databaseUrl, "wait_event = 'SyncRep'"))
      await sql(cluster.url, "SELECT pg_terminate_backend($1, 5000)", [pid]);
    expect(await service.sql("SELECT FROM octroi.claims")).toHaveLength(1);
    expect((await ask(keyed)).status).toBe(503);

    await requireStandby("");
    await eventually(async () => expect((await ask(keyed)).body.allow).toBe(true));
  } finally {
    await service.kill();
  }
});
