import { answerOf, type Decision, type Settlement } from "./answer.js";
import { forShadow, type Hearing, openHearing, rule } from "./hearing.js";
import type { Origin, Pipeline } from "./pipeline.js";
import { decisionRow } from "./record.js";
import type { DecideRequest } from "./requests.js";
import { needsState, settle } from "./settle/settle.js";

/** Decides one call. It resolves only once the decision is committed, and rejects if that can't be known. */
export async function decide(pipeline: Pipeline, origin: Origin, request: DecideRequest): Promise<Decision> {
  const revision = pipeline.revisions.active?.hold();
  try {
    const hearing = await openHearing(pipeline, origin, request, revision);
    const ruling = await rule(pipeline, hearing);
    const settled = needsState(hearing, ruling)
      ? await settle(pipeline, hearing, ruling)
      : { unrecorded: ruling };
    const decision =
      "decision" in settled ? settled.decision : await record(pipeline, hearing, settled.unrecorded);
    pipeline.metrics.decided(decision, {
      facets: hearing.facets,
      listed: revision?.manifest && (hearing.entry ?? null),
      seconds: (performance.now() - hearing.startedAt) / 1000,
      evaluationMicros: ruling.evaluated?.micros,
    });
    if (ruling.call)
      pipeline.shadowing.offer(() => forShadow(pipeline, hearing, ruling, decision.decisionId));
    return decision;
  } finally {
    revision?.release();
  }
}

async function record(pipeline: Pipeline, hearing: Hearing, settled: Settlement): Promise<Decision> {
  const decision = answerOf(pipeline, hearing, settled, pipeline.recorder.nextId());
  await pipeline.recorder.append(decisionRow(pipeline.key, hearing, settled, decision));
  return decision;
}
