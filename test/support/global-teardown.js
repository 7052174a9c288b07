import { rmSync } from "node:fs";

export default function globalTeardown() {
  globalThis.postgres.remove();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}
