import { runInThisContext } from "node:vm";
import { requirePrograms } from "../../scripts/toolchain/programs.js";

/**
 * Finds or installs the named programs of scripts/toolchain/catalogue.js, and puts them on PATH. Resolves to their
 * paths by name. Await it at the top of the suite or helper that runs them, where no time limit applies.
 */
export async function programs(...names) {
  const paths = await requirePrograms(names);
  // Jest gives each suite a copy of process.env, and child processes inherit the original.
  runInThisContext("process.env").PATH = process.env.PATH;
  return paths;
}
