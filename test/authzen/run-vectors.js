// node test/authzen/run-vectors.js FOLDER, after a build and with `opa` on PATH.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startService } from "../support/service.js";
import { runVectors } from "./vectors.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("name the folder that holds users.json, todo.json and gateway.json");
  process.exit(2);
}

process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), "octroi-"));
const service = await startService({ store: "pglite" });
try {
  const { passed, failures } = await runVectors(service, folder);
  for (const failure of failures) console.error(JSON.stringify(failure));
  console.log(`${passed} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 || passed === 0 ? 1 : 0;
} finally {
  await service.stop();
  rmSync(process.env.TEST_FOLDER, { recursive: true });
}
