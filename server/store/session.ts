// A server, a database, a role, a URL or a pooler's last client may each have changed a session's settings. Behind a
// pooler nothing outlasts a transaction, so every transaction sets what its statements and their results depend on.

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
const DURABLE_COMMIT = `CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
  THEN set_config('synchronous_commit', 'on', true) END`;

const takeLock = (lock: bigint): string => `pg_advisory_xact_lock('${lock}'::bigint)`;

/**
 * Returns a function that writes the SQL to begin a transaction and take its locks.
 * The time-out makes the server end the work of a replica that has hung or gone. Zero means none.
 */
export function beginWith(timeoutMs: number): (marker: bigint, lock?: bigint) => string {
  const settings = {
    ...SETTINGS,
    statement_timeout: timeoutMs,
    idle_in_transaction_session_timeout: timeoutMs,
  };
  const begin = [
    "BEGIN ISOLATION LEVEL READ COMMITTED",
    ...Object.entries(settings).map(([name, value]) => `SET LOCAL ${name} = ${value}`),
  ].join("; ");
  return (marker, lock) =>
    `${begin}; SELECT ${DURABLE_COMMIT}, ${takeLock(marker)}${lock === undefined ? "" : `, ${takeLock(lock)}`}`;
}
