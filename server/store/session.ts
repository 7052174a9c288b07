// A server, a database, a role, a URL or a pooler's last client may each have changed a session's settings. So Octroi
// sets what its statements and their results depend on: once, or behind a pooler in every transaction.
import { randomBytes } from "node:crypto";
import type { Queryable } from "./database.js";

const SETTINGS = {
  search_path: "pg_catalog, pg_temp",
  datestyle: "ISO, YMD",
  timezone: "UTC",
  bytea_output: "hex",
  extra_float_digits: 1,
  standard_conforming_strings: "on",
  array_nulls: "on",
  quote_all_identifiers: "off",
  row_security: "on",
  lock_timeout: 0,
  // A commit that did not reach the synchronous standby is reported only by a warning.
  client_min_messages: "warning",
  // Row-level security hides other tenants' and servers' rows while these are set.
  "octroi.tenant": "''",
  "octroi.server": "''",
};

/** Every other level waits for the disk and for a synchronous standby. */
const DURABLE_LEVEL = `CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
  THEN 'on' ELSE current_setting('synchronous_commit') END`;

const BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED";

export interface Session {
  /** Whether a pooler may give each transaction another backend. If so, every statement needs `begin`. */
  isPooled: boolean;
  /** Lets another session see whether one of its transactions still runs: a process id, or an advisory lock. */
  marker: bigint;
  /** The SQL to begin a transaction and take its lock. */
  begin(lock?: bigint): string;
}

const takeLock = (lock?: bigint): string =>
  lock === undefined ? "" : `; SELECT pg_advisory_xact_lock('${lock}'::bigint)`;

/** The time-out makes the server end the work of a replica that has hung or gone. Zero means none. */
export async function startSession(
  db: Queryable,
  loginPid: number | undefined,
  timeoutMs: number,
): Promise<Session> {
  const [backend] = await db.query<{ pid: number }>("SELECT pg_catalog.pg_backend_pid() AS pid");
  if (backend!.pid === loginPid) {
    await db.query(
      `SET default_transaction_isolation = 'read committed'; ${settingsSql("SESSION", timeoutMs)}`,
    );
    return { isPooled: false, marker: BigInt(loginPid), begin: (lock) => BEGIN + takeLock(lock) };
  }
  const marker = randomBytes(8).readBigInt64BE();
  const begin = `${BEGIN}; ${settingsSql("LOCAL", timeoutMs)}${takeLock(marker)}`;
  return { isPooled: true, marker, begin: (lock) => begin + takeLock(lock) };
}

function settingsSql(scope: "SESSION" | "LOCAL", timeoutMs: number): string {
  const settings = {
    ...SETTINGS,
    statement_timeout: timeoutMs,
    idle_in_transaction_session_timeout: timeoutMs,
  };
  return [
    ...Object.entries(settings).map(([name, value]) => `SET ${scope} ${name} = ${value}`),
    `SELECT set_config('synchronous_commit', ${DURABLE_LEVEL}, ${scope === "LOCAL"})`,
  ].join("; ");
}
