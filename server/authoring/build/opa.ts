import { execFile } from "node:child_process";
import { type ErrorCode, OctroiError } from "../../errors.js";

const MISSING =
  "compiling Rego needs `opa`, which is not on PATH: install it with `brew install opa` or " +
  "`conda install -c conda-forge opa`, or from openpolicyagent.org";

/** Runs `opa` in `folder` and resolves to its output. With a `fault`, an exit code other than 0 is that error. */
export function runOpa(
  folder: string,
  args: string[],
  fault?: { code: ErrorCode; message: string },
): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("opa", args, { cwd: folder, maxBuffer: Infinity }, (error, stdout, stderr) => {
      const output = (stdout + stderr).trim();
      if (error?.code === "ENOENT") reject(new OctroiError("opa_missing", MISSING));
      else if (error && typeof error.code !== "number")
        reject(new Error(`opa did not finish: ${error.message}`));
      else if (error && fault) reject(new OctroiError(fault.code, `${fault.message}:\n${output}`));
      else resolve(output);
    });
  });
}
