import { rmSync } from "node:fs";
import { removeSharedCluster } from "./postgres.js";

export default async function globalTeardown() {
  await removeSharedCluster();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}
