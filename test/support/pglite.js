import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../../scripts/toolchain/lock.js";
import { capture } from "../../scripts/toolchain/run.js";
import { tempFolder } from "./files.js";

/** Node's flag to compile Wasm without optimizing it, which for PGlite takes longer than a test saves by it. */
export const QUICK_WASM = "--liftoff-only";

const CREATE = `const { PGlite } = await import("@electric-sql/pglite");
  await (await PGlite.create(process.argv[1])).close();`;

/**
 * Puts an empty PGlite database in a data folder. Creating one takes seconds, so a run does it once and copies it.
 * The service still migrates it. The suites for the command `serve` and the README start from an empty folder.
 */
export async function withEmptyPglite(dataDir = tempFolder()) {
  const template = join(process.env.TEST_FOLDER, "pglite");
  await withLock(`${template}.lock`, async () => {
    if (existsSync(template)) return;
    const draft = tempFolder();
    await capture(process.execPath, [QUICK_WASM, "--input-type=module", "--eval", CREATE, draft]);
    renameSync(draft, template);
  });
  cpSync(template, join(dataDir, "database"), { recursive: true });
  return dataDir;
}
