import { execFile } from "node:child_process";
import { type ErrorCode, OctroiError } from "../../errors.js";

/** Runs `opa` in `folder` and resolves to its output. If it fails, the error is `fault` and what it said. */
export function runOpa(
  folder: string,
  args: string[],
  fault: { code: ErrorCode; message: string },
): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("opa", args, { cwd: folder, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.code === "ENOENT") return reject(missingOpa());
      const said = (stdout + stderr).trim() || error.message;
      reject(new OctroiError("invalid", fault.code, `${fault.message}:\n${said}`));
    });
  });
}

/** Runs an `opa` command whose findings are its output, whatever its exit code. */
export function opaOutput(folder: string, args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("opa", args, { cwd: folder, maxBuffer: Infinity }, (error, stdout, stderr) =>
      error && typeof error.code !== "number"
        ? reject(new Error(`opa did not finish: ${error.message}`))
        : resolve(stdout + stderr),
    );
  });
}

function missingOpa(): OctroiError {
  const cure =
    "install it with `brew install opa` or `conda install -c conda-forge opa`, or from openpolicyagent.org";
  return new OctroiError(
    "unavailable",
    "opa_missing",
    `compiling Rego needs \`opa\`, which is not on PATH: ${cure}`,
  );
}
