// The toolchain runs on a bare clone, so it imports nothing but Node's own modules.
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program from the repository's root with its output shown, and throws unless it succeeds. */
export function run(program, args, options = {}) {
  const result = spawnSync(program, args, { cwd: root, stdio: "inherit", encoding: "utf8", ...options });
  if (result.status === 0) return result.stdout;
  const why = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
  throw new Error(`\`${basename(program)} ${args.join(" ")}\` failed (${why})`);
}

/** Runs a script's steps. A failure is printed without a stack, and sets the exit code. */
export async function main(steps) {
  try {
    await steps();
  } catch (error) {
    console.error(`octroi: ${error.message}`);
    process.exitCode = 1;
  }
}
