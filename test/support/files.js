import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A new folder that holds `files`. A test run removes it at its end. */
export function tempFolder(files = {}) {
  return writeFiles(realpathSync(mkdtempSync(join(process.env.TEST_FOLDER ?? tmpdir(), "octroi-"))), files);
}
