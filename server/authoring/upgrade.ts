// Brings the copy of the pack in a policy folder up to date.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { OctroiError } from "../errors.js";
import { shippedPath } from "../paths.js";
import { isShippedModule } from "../bundle/shipped.js";
import { sourceOf } from "./build/folder.js";

export interface Upgrade {
  /** The files that were added or replaced. */
  written: string[];
  /** Where the files that someone had edited were kept. */
  kept: string[];
}

/** Writes only the pack's own files, which are all under `mcp`. */
export async function upgradePack(folder: string): Promise<Upgrade> {
  if (!existsSync(join(folder, "mcp/pack"))) {
    const message = `${folder} holds no copy of the policy pack (mcp/pack): name a folder that \`octroi init\` made`;
    throw new OctroiError("invalid_policy", message);
  }
  const pack = shippedPath("bundles/pack");
  const upgrade: Upgrade = { written: [], kept: [] };
  for (const entry of await readdir(join(pack, "mcp"), { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const source = join(entry.parentPath, entry.name);
    const path = join(folder, relative(pack, source));
    const wanted = await readFile(source, "utf8");
    const present = existsSync(path) ? sourceOf(await readFile(path)) : undefined;
    if (present === wanted) continue;
    if (present !== undefined && !isShippedModule(present)) upgrade.kept.push(await setAside(path));
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, wanted);
    upgrade.written.push(path);
  }
  return upgrade;
}

async function setAside(path: string): Promise<string> {
  let copy = `${path}.orig`;
  while (existsSync(copy)) copy += ".orig";
  await rename(path, copy);
  return copy;
}
