// What can be done to a cluster. None of it waits long on `pg_ctl`, which would stop the clients too.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { eventually } from "../support/eventually.js";
import { runPostgresProgram, startPostgres } from "../support/postgres.js";
import { sql } from "../support/service.js";

const DURABLE = { fsync: "on", synchronous_commit: "on", max_connections: 200 };

export function startPrimary() {
  return startPostgres({ settings: DURABLE });
}

export function startStandby(primary) {
  const flags = ["-d", primary.url, "--write-recovery-conf", "--checkpoint=fast", "--no-sync"];
  const fill = (data) => runPostgresProgram("pg_basebackup", ["-D", data, ...flags]);
  return startPostgres({ settings: DURABLE, fill });
}

/** Resolves once no commit is acknowledged before the standby has it. */
export async function commitOnStandby({ url }) {
  await sql(url, "ALTER SYSTEM SET synchronous_standby_names = '*'");
  await sql(url, "SELECT pg_reload_conf()");
  await untilTrue(url, "EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')");
}

/** Ends every process with no checkpoint, so that the next start must replay the log. */
export function crash(cluster) {
  cluster.control("-m", "immediate", "stop");
}

export function restart(cluster) {
  cluster.control("--no-wait", "-l", join(cluster.data, "../log"), "restart");
  return untilWritable(cluster);
}

export function promote(cluster) {
  cluster.control("--no-wait", "promote");
  return untilWritable(cluster);
}

function untilWritable({ url }) {
  return untilTrue(url, "NOT pg_is_in_recovery()");
}

function untilTrue(url, condition) {
  return eventually(async () => {
    const [{ holds }] = await sql(url, `SELECT ${condition} AS holds`);
    if (!holds) throw new Error(`PostgreSQL never reached: ${condition}`);
  }, 60_000);
}

/** Stops each of the cluster's processes for as long as `during` takes. */
export async function whileFrozen(cluster, during) {
  const client = new pg.Client(cluster.url);
  await client.connect();
  const pids = [parseInt(readFileSync(join(cluster.data, "postmaster.pid"), "utf8"))];
  try {
    // With the postmaster stopped first, the list of its children can't grow.
    signal(pids, "SIGSTOP");
    const { rows } = await client.query("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
    pids.push(...rows.map(({ pid }) => pid));
    signal(pids, "SIGSTOP");
    return await during();
  } finally {
    signal(pids, "SIGCONT");
    await client.end();
  }
}

function signal(pids, name) {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/** Gives each table a trigger, idle until `setDiskFull`, that fails a write with a full disk's error. */
export async function fitDiskFullTriggers({ url }) {
  await sql(
    url,
    `CREATE TABLE disk AS SELECT false AS is_full;
     CREATE FUNCTION need_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       IF (SELECT is_full FROM public.disk) THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF;
       RETURN NULL;
     END $$`,
  );
  // One table a transaction: holding several tables' locks could deadlock with the running replica.
  await sql(
    url,
    `DO $$ DECLARE name regclass; BEGIN
       FOR name IN SELECT oid FROM pg_class
         WHERE relnamespace = 'octroi'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
       LOOP
         EXECUTE format('CREATE TRIGGER need_space AFTER INSERT OR UPDATE ON %s EXECUTE FUNCTION need_space()', name);
         COMMIT;
       END LOOP;
     END $$`,
  );
}

export function setDiskFull({ url }, isFull) {
  return sql(url, "UPDATE disk SET is_full = $1", [isFull]);
}
