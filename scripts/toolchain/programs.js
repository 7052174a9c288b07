import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CATALOGUE } from "./catalogue.js";
import { firstOnPath, installCommand, INSTALLERS, pathFolders } from "./install.js";
import { withLock } from "./lock.js";
import { root } from "./run.js";

/**
 * Finds or installs the named programs of the catalogue, and changes `env` so that child processes find them.
 * Resolves to their paths by name. Rejects with the install command of each one that can't be had.
 */
export async function requirePrograms(names, options = {}) {
  const { env = process.env, catalogue = CATALOGUE, tools = join(root, ".tools") } = options;
  const paths = {};
  const missing = [];
  for (const name of names) {
    if (!catalogue[name]) throw new Error(`${name} has no row in scripts/toolchain/catalogue.js`);
    const program = { command: name, ...catalogue[name] };
    const prefix = join(tools, (program.conda ?? program.debian)?.[0].split("=")[0] ?? name);
    // The lock covers the search too, so that a program is never found half installed.
    const path = await withLock(`${prefix}.lock`, () => obtain(program, prefix, env));
    if (path) expose((paths[name] = path), program, env);
    else missing.push(`\n  ${name}: ${installCommand(program, env)}`);
  }
  if (missing.length > 0)
    throw new Error(`could not install these programs. Run the command beside each:${missing.join("")}`);
  return paths;
}

async function obtain(program, prefix, env) {
  let path = find(program, prefix, env);
  for (const install of INSTALLERS) {
    if (path) break;
    await install(program, prefix, env).catch((error) =>
      console.error(`${program.command}: ${error.message}`),
    );
    path = find(program, prefix, env);
  }
  return path;
}

function find(program, prefix, env) {
  const named = env[program.variable] ? [env[program.variable]] : [];
  const system = program.debian ? ["/usr/bin", "/usr/sbin"] : [];
  const folders = [...pathFolders(env), ...(program.folders?.() ?? []), join(prefix, "bin"), ...system];
  const candidates = [...named, ...folders.map((folder) => join(folder, program.command))];
  return candidates.find((path) => isUsable(path, program));
}

function isUsable(path, { check = () => true }) {
  try {
    return existsSync(path) && check(path);
  } catch {
    return false;
  }
}

function expose(path, { command, variable }, env) {
  const first = firstOnPath(command, env);
  if (variable) env[variable] = path;
  else if (!first) env.PATH += delimiter + dirname(path);
  else if (first !== path) env.PATH = dirname(path) + delimiter + env.PATH;
}
