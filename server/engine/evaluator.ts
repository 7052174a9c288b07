// Evaluates a policy inside a pool's worker, where an evaluation can be stopped at its deadline.
import { timedStep } from "../concurrency/pool/serve.js";
import { messageOf } from "../errors.js";
import { instantiate } from "./instance.js";
import { type Evaluate, failedEvaluation, type PolicySetup } from "./policy.js";

export function loadEvaluator({ module, data, memoryMb }: PolicySetup): {
  entrypoints: string[];
  evaluate: Evaluate;
} {
  const instance = instantiate(module, data, memoryMb);
  const entrypoints = new Map(Object.entries(instance.entrypoints));
  return {
    entrypoints: [...entrypoints.keys()],
    evaluate(name, input, nowMs) {
      const entrypoint = entrypoints.get(name);
      if (entrypoint === undefined)
        return { kind: "error", message: `the policy has no entrypoint ${name}`, micros: 0 };
      const started = performance.now();
      try {
        const json = timedStep(() => instance.evaluate(entrypoint, input, nowMs));
        const micros = Math.round((performance.now() - started) * 1000);
        return json === undefined ? { kind: "undefined", micros } : { kind: "value", json, micros };
      } catch (error) {
        return failedEvaluation(messageOf(error), performance.now() - started);
      }
    },
  };
}
