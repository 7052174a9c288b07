import { readdir, readFile } from "node:fs/promises";
import pg from "pg";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";
import type { Store, Transaction } from "./database.js";

const FOLDER = shippedPath("server/store/migrations");
const MIGRATION_LOCK = 0x6f6374726f69n;

/** Brings the schema up to date in one transaction. Replicas that start together take turns. */
export async function migrate(store: Store): Promise<void> {
  const [service] = await store.record.query<{ role: string; encoding: string }>(
    "SELECT current_user AS role, getdatabaseencoding() AS encoding",
  );
  if (service!.encoding !== "UTF8") {
    const message = `the database's encoding is ${service!.encoding}: create one with ENCODING 'UTF8'`;
    throw new OctroiError("invalid", "wrong_encoding", message);
  }
  await store.owner.transaction(async (tx) => {
    await applyMigrations(tx);
    await grantToService(tx, service!.role);
  }, MIGRATION_LOCK);
}

/** A migration's version is its place in the folder, from 1. */
async function applyMigrations(tx: Transaction): Promise<void> {
  const files = (await readdir(FOLDER)).filter((name) => name.endsWith(".sql")).sort();
  const [applied] = await tx.script<{ version: number }>(`
    DO $$ BEGIN IF to_regnamespace('octroi') IS NULL THEN CREATE SCHEMA octroi; END IF; END $$;
    CREATE TABLE IF NOT EXISTS octroi.migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now());
    SELECT coalesce(max(version), 0) AS version FROM octroi.migrations`);
  if (applied!.version > files.length) {
    const message = `the database has schema ${applied!.version}, and this release knows ${files.length}: upgrade Octroi`;
    throw new OctroiError("conflict", "newer_schema", message);
  }
  for (let version = applied!.version + 1; version <= files.length; version++) {
    await tx.script(await readFile(`${FOLDER}/${files[version - 1]}`, "utf8"));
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
    GRANT SELECT, DELETE ON octroi.open_days TO ${role};
    GRANT UPDATE (archive, key_id) ON octroi.bundles TO ${role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON octroi.tokens, octroi.blocks, octroi.control, octroi.replicas, octroi.claims,
      octroi.budgets, octroi.labels, octroi.approvals, octroi.sessions, octroi.segments, octroi.totals,
      octroi.late_rows TO ${role}`);
}
