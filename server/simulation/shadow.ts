// A shadow bundle evaluates live calls after they are answered. It changes no answer and no state.
import { setImmediate } from "node:timers/promises";
import type { Recorder } from "../audit/recorder.js";
import type { Revision } from "../control/revision.js";
import type { Revisions } from "../control/revisions.js";
import type { Answered, Shadowing } from "../decision/pipeline.js";
import type { Metrics } from "../metrics/metrics.js";
import { type Change, changeBetween, type Summary, summaryOf } from "./effect.js";

export type Tally = Record<Change | "agreed" | "shed", number>;

export interface Disagreement {
  change: Change;
  active: Summary & { revision: string };
  shadow: Summary;
}

interface Parts {
  recorder: Recorder;
  revisions: Revisions;
  metrics: Metrics;
}

/** Work beyond this much is shed. A call weighs the length of its input, and this much more. */
const MAX_WEIGHT = 8 << 20;
const CALL_WEIGHT = 2048;

export function createShadowing({ recorder, revisions, metrics }: Parts): Shadowing {
  const tallies = new Map<string, Tally>();
  let weight = 0;

  function count(revision: string, result: keyof Tally, by = 1): void {
    if (!tallies.has(revision))
      tallies.set(revision, { agreed: 0, newlyAllowed: 0, newlyDenied: 0, shed: 0 });
    tallies.get(revision)![result] += by;
  }

  async function compare(shadow: Revision, answered: Answered): Promise<keyof Tally> {
    await setImmediate();
    const { decisionId: decision, facets, revision } = answered;
    const active = summaryOf(answered.result);
    const candidate = summaryOf(await answered.evaluateWith(shadow));
    const change = changeBetween(active, candidate);
    if (!change) return "agreed";
    const body: Disagreement = {
      change,
      active: { ...active, revision },
      shadow: candidate,
    };
    await recorder.append({
      id: recorder.nextId(),
      type: "shadow",
      decision,
      facets,
      revision: shadow.name,
      body: JSON.stringify(body),
    });
    return change;
  }

  return {
    offer(describe) {
      const { shadow } = revisions;
      if (!shadow) return;
      const note = (result: keyof Tally): void => {
        count(shadow.name, result);
        metrics.shadowed(result);
      };
      if (weight > MAX_WEIGHT) return note("shed");
      const answered = describe();
      const held = CALL_WEIGHT + answered.length;
      weight += held;
      void compare(shadow.hold(), answered)
        .then(note, () => note("shed"))
        .finally(() => {
          weight -= held;
          shadow.release();
        });
    },

    async flush() {
      const due = [...tallies];
      tallies.clear();
      await Promise.all(
        due.map(([revision, tally]) =>
          recorder
            .append({
              id: recorder.nextId(),
              type: "shadow",
              facets: {},
              revision,
              body: JSON.stringify(tally),
            })
            .catch((error: unknown) => {
              for (const [result, by] of Object.entries(tally)) count(revision, result as keyof Tally, by);
              throw error;
            }),
        ),
      );
    },
  };
}
