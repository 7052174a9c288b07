import { type ErrorCode, messageOf, OctroiError } from "../errors.js";
import { withCorrections } from "./builtins/corrections/patch.js";
import type { EngineLimits, Policy, PolicySource } from "./policy.js";
import { startQueue } from "./queue.js";

/** Loads a compiled policy into a worker of its own. Rejects with an `invalid` error if it can't run here. */
export async function loadPolicy(source: PolicySource, limits: EngineLimits): Promise<Policy> {
  const module = await compile(source.wasm).catch((error: unknown) => {
    throw refusal("invalid_module", messageOf(error));
  });
  const queue = startQueue({ module, data: source.data }, limits);
  const report = await queue.loaded;
  if ("refusal" in report) throw refusal(report.refusal.code, report.refusal.message);
  const entrypoints = new Map(Object.entries(report.entrypoints));
  return {
    entrypoints: [...entrypoints.keys()].sort(),
    evaluate(name, input, nowMs, callerId) {
      const entrypoint = entrypoints.get(name);
      if (entrypoint !== undefined) return queue.evaluate(entrypoint, input, nowMs, callerId);
      return Promise.resolve({ kind: "error", message: `the policy has no entrypoint ${name}`, micros: 0 });
    },
    close: () => queue.close(),
  };
}

async function compile(wasm: Uint8Array): Promise<WebAssembly.Module> {
  if (!WebAssembly.validate(wasm)) throw new Error("it is not WebAssembly, or is damaged");
  return await WebAssembly.compile(withCorrections(wasm));
}

function refusal(code: ErrorCode, cause: string): OctroiError {
  if (code !== "invalid_module") return new OctroiError(code, cause);
  const message = `policy.wasm can't be loaded (${cause}): compile it with \`octroi bundle build\``;
  return new OctroiError(code, message);
}
