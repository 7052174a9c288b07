import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { withLock } from "./lock.js";
import { requirePrograms } from "./programs.js";
import { capture, root } from "./run.js";

/** Each release's commit by its schema, oldest first. What any of them stored must open today. */
export const RELEASES = new Map([
  [3, "67ee43a4076689759c1df4b3d0af38a86a6fea44"],
  [7, "610ea53b87e41079b7f7cb32823f9b192a78e88a"],
]);

/** Resolves to a folder that holds the release, built and with its own dependencies. Later calls reuse it. */
export async function buildRelease({ commit, tools = join(root, ".tools") }) {
  const folder = join(tools, `release-${commit.slice(0, 7)}`);
  const stamp = join(folder, "dist/.built");
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(stamp)) return;
    await checkOut(commit, folder);
    const flags = ["--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    await capture("npm", ["ci", ...flags], { cwd: folder });
    const entryPoints = ["server/**/*.ts", "clients/typescript/src/**/*.ts"];
    await build({ absWorkingDir: folder, entryPoints, outbase: ".", outdir: "dist", logLevel: "error" });
    writeFileSync(stamp, "");
  });
  return folder;
}

async function checkOut(commit, folder) {
  await requirePrograms(["git"]);
  await capture("git", ["cat-file", "-e", `${commit}^{commit}`]).catch((cause) => {
    const cure = "Run the tests in a git clone with its whole history (`git fetch --unshallow`).";
    throw new Error(`the released commit ${commit} is not in this checkout. ${cure}`, { cause });
  });
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await capture("git", ["archive", "--output", join(folder, "source.tar"), commit]);
  await capture("tar", ["-xf", "source.tar"], { cwd: folder });
}
