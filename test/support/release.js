// The last release, for tests of upgrades. The first import builds it.
import { join } from "node:path";
import { buildRelease } from "../../scripts/toolchain/release.js";
import { tempFolder } from "./files.js";
import { octroi, startService } from "./service.js";

/** The release's checkout, with its sources, `bundles/` and `dist/`. */
export const releaseFolder = await buildRelease();

const program = join(releaseFolder, "dist/server/cli/main.js");

/** As `startService`. With `databaseUrl`, it is a replica beside today's. */
export const startRelease = (options) => startService({ dataDir: tempFolder(), ...options, program });

/** As `octroi`, with the released command line. */
export const releasedOctroi = (args, options) => octroi(args, { ...options, program });

/** The exports of the released `octroi/client`. */
export const releasedClient = () => import(join(releaseFolder, "dist/clients/typescript/src/index.js"));
