import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root = dirname(createRequire(import.meta.url).resolve("octroi/package.json"));

/** A file that ships with the package, from a checkout or an install alike. Workers load from `dist`. */
export function shippedPath(...segments: string[]): string {
  return join(root, ...segments);
}
