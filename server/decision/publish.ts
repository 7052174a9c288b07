import type { Decision } from "../call.js";
import type { Context } from "./context.js";
import type { Answered, Pipeline } from "./pipeline.js";

/** Hands a committed decision to the metrics and, if it reached the policy, to the shadow bundle. */
export function publish(
  { metrics, shadowing }: Pipeline,
  { facets, revision, entry, startedAt, policyResult: result }: Context,
  decision: Decision,
  describe?: () => Pick<Answered, "length" | "evaluateWith">,
): void {
  metrics.decided(decision, {
    facets,
    listed: revision?.manifest && (entry ?? null),
    seconds: (performance.now() - startedAt) / 1000,
    evaluationMicros: result?.micros,
  });
  const { decisionId } = decision;
  if (result && describe)
    shadowing.offer(revision!.name, () => ({ decisionId, facets, result, ...describe() }));
}
