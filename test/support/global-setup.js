import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function globalSetup() {
  process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-test-"));
  // The tests create databases and roles, so they must never use a cluster that they did not start.
  delete process.env.TEST_POSTGRES_URL;
}
