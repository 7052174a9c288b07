import { createPool } from "../concurrency/pool/pool.js";
import { WorkerLost } from "../concurrency/pool/thread.js";
import { messageOf, OctroiError } from "../errors.js";
import { withCorrections } from "./builtins/corrections/patch.js";
import type { EngineLimits, EngineJobs, Policy, PolicySetup, PolicySource } from "./policy.js";
import { failedEvaluation } from "./policy.js";

const CALL_MS = 3000;
const WAIT_MS = 20_000;

/**
 * Loads a compiled policy into a pool of workers of its own, which get `beside` too. Rejects with an `invalid` error
 * if it can't run here.
 */
export async function loadPolicy(
  { wasm, data }: PolicySource,
  { deadlineMs, memoryMb, onLost, callMs: jobMs = Math.max(CALL_MS, 4 * deadlineMs) }: EngineLimits,
  beside?: object,
): Promise<Policy> {
  const setup: PolicySetup = { module: await compilePolicy(wasm), data, memoryMb, ...beside };
  const workers = createPool<EngineJobs>({
    setup,
    jobMs,
    stepMs: deadlineMs,
    memoryMb,
    waitMs: WAIT_MS,
    onLost,
  });
  const entrypoints = (await workers.load().catch(refuse)) as string[];
  return {
    entrypoints: entrypoints.sort(),
    workers,
    setup,
    evaluate: (name, input, nowMs, callerId) =>
      workers.run("evaluate", [name, input, nowMs], input?.length ?? 0, callerId).catch((error: unknown) => {
        if (!(error instanceof WorkerLost)) throw error;
        return failedEvaluation(error.message, error.spentMs);
      }),
    close: () => workers.close(),
  };
}

export async function compilePolicy(wasm: Uint8Array): Promise<WebAssembly.Module> {
  try {
    if (!WebAssembly.validate(wasm)) throw new Error("it is not WebAssembly, or is damaged");
    return await WebAssembly.compile(withCorrections(wasm));
  } catch (error) {
    return refuse(error);
  }
}

function refuse(error: unknown): never {
  if (error instanceof OctroiError) throw error;
  const message = `policy.wasm can't be loaded (${messageOf(error)}): compile it with \`octroi bundle build\``;
  throw new OctroiError("invalid_module", message);
}
