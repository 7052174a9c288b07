import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "./postgres.js";

export default async function globalSetup() {
  // Durability has its own clusters, in the fault tests.
  globalThis.postgres = await startPostgres({ settings: { fsync: "off", max_connections: 300 } });
  process.env.TEST_POSTGRES_URL = globalThis.postgres.url;
  process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-test-"));
}
