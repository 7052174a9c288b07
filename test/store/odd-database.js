import { createDatabase, sql } from "../support/service.js";

export const ODD_SETTINGS = {
  datestyle: "'SQL, DMY'",
  intervalstyle: "sql_standard",
  timezone: "'Pacific/Chatham'",
  search_path: "decoy, pg_catalog",
  bytea_output: "escape",
  client_encoding: "LATIN1",
  default_transaction_isolation: "serializable",
  extra_float_digits: -15,
  standard_conforming_strings: "off",
  array_nulls: "off",
  transform_null_equals: "on",
  quote_all_identifiers: "on",
  row_security: "off",
  lock_timeout: 1,
  synchronous_commit: "off",
  client_min_messages: "error",
  "octroi.tenant": "nobody",
};

/** A new database whose sessions start with `ODD_SETTINGS`, and in which built-in functions are shadowed. */
export async function createOddDatabase() {
  const url = await createDatabase();
  const name = new URL(url).pathname.slice(1);
  await sql(
    url,
    `CREATE SCHEMA decoy;
     CREATE FUNCTION decoy.now() RETURNS timestamptz RETURN timestamptz '2001-01-01';
     CREATE FUNCTION decoy.pg_try_advisory_xact_lock(bigint) RETURNS boolean RETURN true;
     ${Object.entries(ODD_SETTINGS)
       .map(([setting, value]) => `ALTER DATABASE ${name} SET ${setting} = ${value}`)
       .join(";")}`,
  );
  return url;
}
