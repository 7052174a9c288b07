// The toolchain runs on a bare clone, so it imports nothing but Node's own modules.
import { execFile, spawnSync } from "node:child_process";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program from the repository's root with its output shown, and throws unless it succeeds. */
export function run(program, args, options = {}) {
  const result = spawnSync(program, args, { cwd: root, stdio: "inherit", encoding: "utf8", ...options });
  if (result.status === 0) return result.stdout;
  throw new Error(failure(program, args, result.error?.message ?? result.signal ?? result.status));
}

/** As `run`, but in the background. Resolves to the standard output, and puts all output in the error. */
export function capture(program, args, options = {}) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { cwd: root, maxBuffer: Infinity, ...options },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        reject(new Error(`${failure(program, args, error.signal ?? error.code)}\n${stdout}${stderr}`.trim()));
      },
    );
    child.stdin.end();
  });
}

function failure(program, args, cause) {
  const why = typeof cause === "number" ? `exit code ${cause}` : cause;
  return `\`${[basename(program), ...args].join(" ")}\` failed (${why})`;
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
