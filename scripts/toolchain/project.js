import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "./lock.js";
import { root, run } from "./run.js";

export const SOURCE_FOLDERS = [
  "server",
  "clients/common",
  "clients/hook",
  "clients/proxy",
  "clients/typescript/src",
];
const BUILD_SETTINGS = ["package-lock.json", "scripts/transpile.js"];
const BUILD_STAMP = join(root, "dist/.built");

/** Progress goes to standard error, so that standard output is the caller's alone. */
const ASIDE = { stdio: ["ignore", process.stderr, process.stderr] };

/** Installs the dependencies and builds the sources, where either is missing or stale. */
export function prepareProject() {
  return withLock(join(root, "dist/.lock"), () => {
    if (!isInstalled())
      run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], ASIDE);
    if (isBuilt()) return;
    run(process.execPath, ["scripts/transpile.js"], ASIDE);
    writeFileSync(BUILD_STAMP, "");
  });
}

function isInstalled() {
  // Optional packages are those for other platforms.
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) =>
      path === "" || optional || readJson(join(path, "package.json"))?.version === version,
  );
}

function readJson(name) {
  const path = join(root, name);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

function isBuilt() {
  const built = changedAt(BUILD_STAMP);
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  return [...BUILD_SETTINGS, ...sources].every((name) => changedAt(join(root, name)) < built);
}

function changedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
