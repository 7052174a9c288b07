import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import pg from "pg";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";
import type { Store, Transaction } from "./database.js";

const FOLDER = shippedPath("server/store/migrations");
/** A migration's version is its place in the folder, from 1. The last one is the schema that this release runs on. */
const MIGRATIONS = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".sql"))
  .sort();
const MIGRATION_LOCK = 0x6f6374726f69n;

/** Why this release can't run on a database with that schema, if it can't. */
export function schemaFault(schema: number): string | undefined {
  if (schema <= MIGRATIONS.length) return undefined;
  return `the database has schema ${schema}, and this release knows ${MIGRATIONS.length}: upgrade Octroi`;
}

/** Brings the schema up to date in one transaction. Replicas that start together take turns. */
export async function migrate(store: Store): Promise<void> {
  const [service] = await store.record.query<{ role: string; encoding: string }>(
    "SELECT current_user AS role, getdatabaseencoding() AS encoding",
  );
  if (service!.encoding !== "UTF8") {
    const message = `the database's encoding is ${service!.encoding}: create one with ENCODING 'UTF8'`;
    throw new OctroiError("wrong_encoding", message);
  }
  await store.owner.transaction(async (tx) => {
    await applyMigrations(tx);
    await grantToService(tx, service!.role);
  }, MIGRATION_LOCK);
}

async function applyMigrations(tx: Transaction): Promise<void> {
  const [applied] = await tx.script<{ version: number }>(`
    DO $$ BEGIN IF to_regnamespace('octroi') IS NULL THEN CREATE SCHEMA octroi; END IF; END $$;
    CREATE TABLE IF NOT EXISTS octroi.migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now());
    SELECT coalesce(max(version), 0) AS version FROM octroi.migrations`);
  const fault = schemaFault(applied!.version);
  if (fault) throw new OctroiError("newer_schema", fault);
  for (let version = applied!.version + 1; version <= MIGRATIONS.length; version++) {
    await tx.script(await readFile(`${FOLDER}/${MIGRATIONS[version - 1]}`, "utf8"));
    await tx.query("INSERT INTO octroi.migrations (version) VALUES ($1)", [version]);
  }
}

/** A service role that is not the owner may append to the record and to history, and never change them. */
async function grantToService(tx: Transaction, name: string): Promise<void> {
  const [owner] = await tx.query<{ role: string }>("SELECT current_user AS role");
  if (owner!.role === name) return;
  const role = pg.escapeIdentifier(name);
  await tx.script(`
    GRANT USAGE ON SCHEMA octroi TO ${role};
    GRANT EXECUTE ON FUNCTION octroi.open_day TO ${role};
    GRANT SELECT, INSERT ON octroi.records, octroi.payloads, octroi.bundles, octroi.activations TO ${role};
    GRANT SELECT ON octroi.migrations TO ${role};
    GRANT SELECT, DELETE ON octroi.open_days TO ${role};
    GRANT UPDATE (archive, key_id) ON octroi.bundles TO ${role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON octroi.tokens, octroi.blocks, octroi.control, octroi.replicas, octroi.claims,
      octroi.budgets, octroi.labels, octroi.approvals, octroi.sessions, octroi.segments, octroi.totals,
      octroi.late_rows TO ${role}`);
}
