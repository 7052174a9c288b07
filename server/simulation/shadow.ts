// A shadow bundle evaluates live calls after they are answered. It changes no answer and no state.
import { setImmediate } from "node:timers/promises";
import { columnText } from "../audit/row.js";
import type { Revision } from "../control/revision.js";
import { findEntry } from "../decision/evaluate.js";
import { labelsFor } from "../decision/labels.js";
import type { DecisionService } from "../decision/pipeline.js";
import { simulateQuery } from "../decision/query.js";
import type { Answered, Asked, Shadowing } from "../decision/shadowing.js";
import { compareCall } from "./compare-call.js";
import { compare, type Comparison, type Difference, type Summary, summaryOf } from "./comparison.js";

export const EMPTY_TALLY = Object.freeze({
  agreed: 0,
  newlyAllowed: 0,
  newlyDenied: 0,
  changedTerms: 0,
  unknown: 0,
  shed: 0,
});
export type Tally = Record<keyof typeof EMPTY_TALLY, number>;

export interface Disagreement extends Omit<Difference, "before" | "after"> {
  roles?: string[];
  active: Summary & { revision: string };
  shadow: Summary;
}

/** Work beyond this much is shed. A call weighs the length of its input, and this much more. */
const MAX_WEIGHT = 8 << 20;
const CALL_WEIGHT = 2048;

const MAX_ROLES = 20;

function weightOf(asked: Asked): number {
  const json = "call" in asked ? asked.kept?.payload : asked.input;
  return CALL_WEIGHT + (json?.length ?? 0);
}

export function createShadowing({
  recorder,
  revisions,
  metrics,
  store,
}: Pick<DecisionService, "recorder" | "revisions" | "metrics" | "store">): Shadowing {
  /** By the names of the shadow and of the active revision, with a space between them. */
  const tallies = new Map<string, Tally>();
  let weight = 0;

  function count(pair: string, result: keyof Tally, by = 1): void {
    const tally = tallies.get(pair) ?? { ...EMPTY_TALLY };
    tally[result] += by;
    tallies.set(pair, tally);
  }

  async function compareWith(shadow: Revision, { result, asked }: Answered): Promise<Comparison> {
    const summary = summaryOf(result);
    if (!("call" in asked))
      return compare({ summary, result }, await simulateQuery(shadow, asked, asked.now));
    const {
      call,
      facts: { now, verified, labels: known },
    } = asked;
    const labels = await labelsFor(store.reports, shadow, findEntry(shadow, call), call.subject, now, known);
    return compareCall({ summary, result: asked }, shadow, call, { now, verified, labels });
  }

  async function record(shadow: Revision, answered: Answered): Promise<keyof Tally> {
    await setImmediate();
    const comparison = await compareWith(shadow, answered);
    if (!comparison) return "agreed";
    const { decisionId: decision, facets, revision, asked } = answered;
    const { before, after, ...difference } = comparison;
    const roles = "call" in asked ? asked.call.subject.roles : undefined;
    const body: Disagreement = {
      ...difference,
      roles: roles?.slice(0, MAX_ROLES).map((role) => columnText(role)),
      active: { ...before, revision: revision.name },
      shadow: after,
    };
    const row = { decision, facets, revision: shadow.name, body: JSON.stringify(body) };
    await recorder.append({ id: recorder.nextId(), type: "shadow", ...row });
    return body.change;
  }

  return {
    offer(answered) {
      const { shadow } = revisions;
      if (!shadow) return;
      const pair = `${shadow.name} ${answered.revision.name}`;
      const note = (result: keyof Tally): void => {
        count(pair, result);
        metrics.shadowed(result);
      };
      if (weight > MAX_WEIGHT) return note("shed");
      const held = weightOf(answered.asked);
      weight += held;
      const active = answered.revision.hold();
      void record(shadow.hold(), answered)
        .then(note, () => note("shed"))
        .finally(() => {
          weight -= held;
          shadow.release();
          active.release();
        });
    },

    async flush() {
      const due = [...tallies];
      tallies.clear();
      await Promise.all(
        due.map(([pair, tally]) => {
          const [revision, active] = pair.split(" ");
          const body = JSON.stringify({ ...tally, active });
          return recorder
            .append({ id: recorder.nextId(), type: "shadow", facets: {}, revision, body })
            .catch((error: unknown) => {
              for (const [result, by] of Object.entries(tally)) count(pair, result as keyof Tally, by);
              throw error;
            });
        }),
      );
    },
  };
}
