import { mkdir } from "node:fs/promises";
import type { Logger } from "pino";
import { checkLatestSeals } from "../../audit/evidence/latest-seals.js";
import type { AuditKey } from "../../audit/key.js";
import { messageOf, OctroiError } from "../../errors.js";
import { connector } from "../../store/connect.js";
import type { Store } from "../../store/database.js";
import { migrate } from "../../store/migrate.js";
import { openPostgres } from "../../store/postgres.js";
import type { Configuration } from "./configuration.js";

const PGLITE_NOTICE =
  "DATABASE_URL is not set, so the record is in PGlite, which serves this one process. Use PostgreSQL in production.";

export async function openStore(config: Configuration, key: AuditKey, log: Logger): Promise<Store> {
  const { database_url: url, database_owner_url: ownerUrl, data_dir: dataDir } = config;
  if (url === undefined && ownerUrl !== undefined) {
    throw new OctroiError("invalid_settings", "DATABASE_OWNER_URL is set without DATABASE_URL: set both");
  }
  for (const [name, each] of Object.entries({ DATABASE_URL: url, DATABASE_OWNER_URL: ownerUrl })) {
    if (each) checkUrl(name, each);
  }
  const store = url
    ? openPostgres({ url, ownerUrl, timeoutMs: config.limits.database, log })
    : await openEmbedded(dataDir, log);
  try {
    // A migration stops the replicas of an earlier schema, so a replica that can't take over must not run one.
    await checkLatestSeals(store.owner, key, config.lost_audit_keys);
    await migrate(store);
    return store;
  } catch (error) {
    await store.close();
    if (!url || !(error instanceof OctroiError) || error.kind !== "unavailable") throw error;
    const cure = `check that PostgreSQL is running and that DATABASE_URL${ownerUrl ? " and DATABASE_OWNER_URL are" : " is"} right`;
    throw new OctroiError("unavailable", `cannot use the database (${messageOf(error.cause)}): ${cure}`);
  }
}

function checkUrl(name: string, url: string): void {
  try {
    connector(url, 0);
  } catch (error) {
    throw new OctroiError("invalid_settings", `cannot use ${name}: ${messageOf(error)}`);
  }
}

async function openEmbedded(dataDir: string, log: Logger): Promise<Store> {
  const { openPglite } = await import("../../store/pglite.js");
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const store = await openPglite(dataDir, () => {
    log.fatal(
      { dataDir },
      "the embedded database has stopped: if its disk is full, free space and start again",
    );
    process.exit(1);
  });
  log.warn({ dataDir }, PGLITE_NOTICE);
  return store;
}
