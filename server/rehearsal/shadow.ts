// A shadow bundle judges live calls after they are answered. It changes no answer and no state.
import { setImmediate } from "node:timers/promises";
import type { Recorder } from "../audit/recorder.js";
import type { Revision } from "../control/revision.js";
import type { Revisions } from "../control/revisions.js";
import { type Hearing, readsLabels, type Ruling } from "../decision/hearing.js";
import { judge } from "../decision/judge.js";
import type { Shadowing } from "../decision/pipeline.js";
import type { Metrics } from "../metrics/metrics.js";
import { holderOf } from "../state/holder.js";
import { readLabels } from "../state/labels.js";
import type { Store } from "../store/database.js";
import { type Change, changeBetween, type Stance, stanceOf } from "./stance.js";

export type Tally = Record<Change | "agreed" | "shed", number>;

export interface Disagreement {
  change: Change;
  active: Stance & { revision?: string };
  shadow: Stance;
}

interface Parts {
  store: Store;
  recorder: Recorder;
  revisions: Revisions;
  metrics: Metrics;
}

/** Work beyond this much is shed. A call weighs the length of its input, and this much more. */
const MAX_WEIGHT = 8 << 20;
const CALL_WEIGHT = 2048;

export function createShadowing({ store, recorder, revisions, metrics }: Parts): Shadowing {
  const tallies = new Map<string, Tally>();
  let weight = 0;

  function count(revision: string, result: keyof Tally, by = 1): void {
    if (!tallies.has(revision))
      tallies.set(revision, { agreed: 0, newlyAllowed: 0, newlyDenied: 0, shed: 0 });
    tallies.get(revision)![result] += by;
  }

  async function compare(
    shadow: Revision,
    hearing: Hearing,
    ruling: Ruling,
    decision: string,
  ): Promise<keyof Tally> {
    await setImmediate();
    const { now, identity, facets } = hearing;
    const call = ruling.call!;
    const entry = shadow.manifest?.find(call.environment?.server, call.action.method, call.action.name);
    const labels = readsLabels(shadow, entry)
      ? (ruling.labels ?? (await readLabels(store.reports, holderOf(call.subject), now)))
      : undefined;
    const active = stanceOf(ruling.verdict);
    const stance = stanceOf(
      (await judge(shadow, call, { now, verified: identity.verified, labels })).verdict,
    );
    const change = changeBetween(active, stance);
    if (!change) return "agreed";
    const body: Disagreement = {
      change,
      active: { ...active, revision: hearing.revision?.name },
      shadow: stance,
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
    offer(hearing, ruling, decisionId) {
      const { shadow } = revisions;
      if (!shadow || !ruling.call) return;
      const note = (result: keyof Tally): void => {
        count(shadow.name, result);
        metrics.shadowed(result);
      };
      if (weight > MAX_WEIGHT) return note("shed");
      const held = CALL_WEIGHT + (ruling.evaluated?.json ?? JSON.stringify(ruling.call)).length;
      weight += held;
      void compare(shadow.hold(), hearing, ruling, decisionId)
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
