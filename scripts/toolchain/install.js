// The ways to install a program of the catalogue. Each does nothing where it does not apply.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { withLock } from "./lock.js";
import { capture } from "./run.js";

const DOWNLOAD_TIMEOUT_MS = 300_000;

/** In the order to try them. Debian's packages come last, because they change the machine. */
export const INSTALLERS = [installFromConda, installFromRelease, installFromDebian];

/** The one command that installs the program on this machine, for a person to run. */
export function installCommand({ command, install, debian, brew, conda }, env) {
  if (install) return install;
  const apt = debian && `sudo apt-get install ${debian.join(" ")}`;
  const homebrew = brew && `brew install ${brew}`;
  const condaForge = conda && `conda install -c conda-forge ${conda.join(" ")}`;
  if (apt && firstOnPath("apt-get", env)) return apt;
  if (homebrew && firstOnPath("brew", env)) return homebrew;
  return condaForge ?? apt ?? homebrew ?? `put ${command} on the PATH`;
}

async function installFromConda({ conda }, prefix, env) {
  if (!conda || !firstOnPath("micromamba", env)) return;
  // Two runs of micromamba would write to the same package cache.
  await withLock(join(dirname(prefix), "conda.lock"), async () => {
    console.error(`Installing ${conda.join(" ")} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const flags = [
      "--yes",
      "--quiet",
      "--no-pyc",
      "--prefix",
      prefix,
      "--override-channels",
      "--channel",
      "conda-forge",
    ];
    await capture("micromamba", ["create", ...flags, ...conda], { env });
  });
}

async function installFromRelease({ command, release }, prefix) {
  if (!release) return;
  console.error(`Downloading ${release}`);
  const [binary, listing] = await Promise.all([download(release), download(`${release}.sha256`)]);
  if (createHash("sha256").update(binary).digest("hex") !== listing.toString().split(/\s/)[0]) {
    throw new Error(`${release} does not match its checksum`);
  }
  const path = join(prefix, "bin", command);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, binary, { mode: 0o755 });
  renameSync(`${path}.part`, path);
}

async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

let listsUpdated = false;

/** Only as root, as in a container. It never calls `sudo`. */
async function installFromDebian({ debian }, prefix, env) {
  if (!debian || process.getuid?.() !== 0 || !firstOnPath("apt-get", env)) return;
  const aptGet = (...args) =>
    capture("apt-get", ["-qq", "-o", "DPkg::Lock::Timeout=300", ...args], {
      env: { ...env, DEBIAN_FRONTEND: "noninteractive" },
    });
  await withLock(join(dirname(prefix), "apt.lock"), async () => {
    console.error(`Installing ${debian.join(" ")} with apt-get`);
    // One list that can't be fetched fails the update, though the install may not need it.
    if (!listsUpdated) await aptGet("update").catch((error) => console.error(error.message));
    listsUpdated = true;
    await aptGet("install", "--no-install-recommends", ...debian);
  });
}

export function firstOnPath(command, env) {
  return pathFolders(env)
    .map((folder) => join(folder, command))
    .find((path) => existsSync(path));
}

export function pathFolders(env) {
  return env.PATH.split(delimiter).filter(Boolean);
}
