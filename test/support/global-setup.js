import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleCli } from "./bundled-cli.js";

export default async function globalSetup() {
  process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-test-"));
  process.env.TEST_BUNDLED = await bundleCli();
  // The tests create databases and roles, so they must never use a cluster that they did not start.
  delete process.env.TEST_POSTGRES_URL;
}
