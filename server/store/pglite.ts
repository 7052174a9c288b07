import { open } from "node:fs/promises";
import { join } from "node:path";
import type { Transaction as PGliteTransaction } from "@electric-sql/pglite";
import { tryLock } from "fs-native-extensions";
import { OctroiError } from "../errors.js";
import { type Database, databaseFailed, type Store, type Transaction } from "./database.js";
import { startDurablePglite } from "./pglite-durable.js";

/** PostgreSQL in this process, kept in `dataDir`. It has one connection, so its transactions need no locks. */
export async function openPglite(dataDir: string, onAbort: () => never): Promise<Store> {
  // Two processes would open one folder without complaint, and lose rows. The system frees this lock on any exit.
  const lock = await open(join(dataDir, "database.lock"), "a");
  if (!tryLock(lock.fd)) {
    await lock.close();
    const message = `another service is using ${dataDir}: stop it, give this one its own --data-dir, or set DATABASE_URL`;
    throw new OctroiError("data_dir_in_use", message);
  }
  const pglite = await startDurablePglite(join(dataDir, "database"), onAbort);
  const database: Database = {
    ...statements(pglite),
    transaction: (work) => pglite.transaction((tx) => work(statements(tx))),
  };
  return {
    record: database,
    state: database,
    reports: database,
    owner: database,
    outsideTransaction: async (sql) => void (await database.query(sql)),
    listen: (channel, onNotice) => void pglite.listen(channel, onNotice),
    async close() {
      await pglite.close();
      await lock.close();
    },
  };
}

function statements(target: Pick<PGliteTransaction, "query" | "exec">): Transaction {
  return {
    query: <Row>(sql: string, values?: unknown[]) =>
      target.query<Row>(sql, values).then(({ rows }) => rows, databaseFailed),
    script: <Row>(sql: string) =>
      target.exec(sql).then((results) => (results.at(-1)?.rows ?? []) as Row[], databaseFailed),
  };
}
