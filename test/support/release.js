// The releases, for tests of upgrades. The first use of each builds it.
import { join } from "node:path";
import { buildRelease, RELEASES } from "../../scripts/toolchain/release.js";
import { tempFolder } from "./files.js";
import { octroi, startService } from "./service.js";

/** The releases' schemas, oldest first. */
export const SCHEMAS = [...RELEASES.keys()];

/** The release with that schema, or else the latest. */
export async function releaseOf(schema = SCHEMAS.at(-1)) {
  const folder = await buildRelease({ commit: RELEASES.get(schema) });
  const program = join(folder, "dist/server/cli/main.js");
  return {
    /** Its checkout, with its sources, `bundles/` and `dist/`. */
    folder,
    /** As `startService`. */
    start: (options) => startService({ dataDir: tempFolder(), ...options, program }),
    /** As `octroi`, with its command line. */
    octroi: (args, options) => octroi(args, { ...options, program }),
    /** The exports of its `octroi/client`. */
    client: () => import(join(folder, "dist/clients/typescript/src/index.js")),
    pins: () => import(join(folder, "dist/server/manifest/pin.js")),
  };
}
