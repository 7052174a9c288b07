import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "./lock.js";
import { requirePrograms } from "./programs.js";
import { capture, root } from "./run.js";

/** The commit of the last release, whose users must be able to upgrade. */
const RELEASED_COMMIT = "67ee43a4076689759c1df4b3d0af38a86a6fea44";

/** Resolves to a folder that holds the release, built and with its own dependencies. Later calls reuse it. */
export async function buildRelease({ commit = RELEASED_COMMIT, tools = join(root, ".tools") } = {}) {
  const folder = join(tools, `release-${commit.slice(0, 7)}`);
  const stamp = join(folder, "dist/.built");
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(stamp)) return;
    await checkOut(commit, folder);
    const flags = ["--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
    await capture("npm", ["ci", ...flags], { cwd: folder });
    await capture(process.execPath, ["scripts/transpile.js", folder]);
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
