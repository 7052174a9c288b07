import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CATALOGUE } from "./catalogue.js";
import { root, run } from "./run.js";

const DOWNLOAD_TIMEOUT_MS = 300_000;

/**
 * Finds or gets the named programs of the catalogue, and changes `env` so that child processes find them.
 * Resolves to their paths by name. Rejects with the install command of each one that can't be had.
 */
export async function requirePrograms(names, options = {}) {
  const { env = process.env, catalogue = CATALOGUE, tools = join(root, ".tools") } = options;
  const paths = {};
  const missing = [];
  for (const name of names) {
    const program = { command: name, ...catalogue[name] };
    const prefix = join(tools, program.conda?.[0].split("=")[0] ?? name);
    const path = await obtain(program, prefix, env);
    if (path) expose((paths[name] = path), program, env);
    else missing.push(`\n  ${name}: ${program.install}`);
  }
  if (missing.length > 0)
    throw new Error(`these programs are needed, and can be installed so:${missing.join("")}`);
  return paths;
}

async function obtain(program, prefix, env) {
  const named = env[program.variable] ? [env[program.variable]] : [];
  const folders = [...pathFolders(env), ...(program.folders ?? []), join(prefix, "bin")];
  const candidates = [...named, ...folders.map((folder) => join(folder, program.command))];
  const find = () => candidates.find((path) => isUsable(path, program));
  let path = find();
  for (const install of [installFromConda, installFromRelease]) {
    if (path) break;
    await install(program, prefix, env).catch((error) =>
      console.error(`${program.command}: ${error.message}`),
    );
    path = find();
  }
  return path;
}

function isUsable(path, { check = () => true }) {
  try {
    return existsSync(path) && check(path);
  } catch {
    return false;
  }
}

async function installFromConda({ conda }, prefix, env) {
  if (!conda || !firstOnPath("micromamba", env)) return;
  console.error(`Installing ${conda.join(" ")} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...conda], { env });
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

function expose(path, { command, variable }, env) {
  if (variable) env[variable] = path;
  else if (firstOnPath(command, env) !== path) env.PATH = dirname(path) + delimiter + env.PATH;
}

function firstOnPath(command, env) {
  return pathFolders(env)
    .map((folder) => join(folder, command))
    .find((path) => existsSync(path));
}

function pathFolders(env) {
  return env.PATH.split(delimiter).filter(Boolean);
}
