import { existsSync } from "node:fs";
import { cp, readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";

/** Starts a policy folder with a copy of the pack, and overwrites nothing. */
export async function copyPack(folder: string): Promise<void> {
  const pack = shippedPath("bundles/pack");
  const files = (await readdir(pack, { recursive: true })).filter((name) => extname(name) !== "");
  const taken = files.map((name) => join(folder, name)).find((path) => existsSync(path));
  if (taken)
    throw new OctroiError(
      "file_exists",
      `${taken} exists, so nothing was written: name a new folder, or add --upgrade`,
    );
  await cp(pack, folder, { recursive: true });
}
