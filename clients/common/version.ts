import { createRequire } from "node:module";

export const { version } = createRequire(import.meta.url)("octroi/package.json") as { version: string };
