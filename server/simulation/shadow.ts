// A shadow bundle evaluates live calls after they are answered. It changes no answer and no state.
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { columnText } from "../audit/row.js";
import type { Revision } from "../control/revision.js";
import type { Answered, DecisionService, Shadowing } from "../decision/pipeline.js";
import type { PolicyResult } from "../decision/result.js";
import { type Change, changeBetween, type Summary, summaryOf } from "./effect.js";

/** With `changedTerms`, both allow the call, but with another budget, other approvers or other masked fields. */
type Difference = Change | "changedTerms";

export const EMPTY_TALLY = Object.freeze({
  agreed: 0,
  newlyAllowed: 0,
  newlyDenied: 0,
  changedTerms: 0,
  shed: 0,
});
export type Tally = Record<keyof typeof EMPTY_TALLY, number>;

type Terms = Pick<PolicyResult, "budget" | "approval" | "max_sensitivity">;

export interface Disagreement {
  change: Difference;
  roles?: string[];
  active: Summary & { revision: string; terms?: Terms };
  shadow: Summary & { terms?: Terms };
}

/** Work beyond this much is shed. A call weighs the length of its input, and this much more. */
const MAX_WEIGHT = 8 << 20;
const CALL_WEIGHT = 2048;

const MAX_ROLES = 20;

function termsOf({
  effect,
  budget,
  approval,
  max_sensitivity = "internal",
}: PolicyResult): Terms | undefined {
  return effect === "deny" ? undefined : { budget, approval, max_sensitivity };
}

export function createShadowing({
  recorder,
  revisions,
  metrics,
}: Pick<DecisionService, "recorder" | "revisions" | "metrics">): Shadowing {
  /** By the names of the shadow and of the active revision, with a space between them. */
  const tallies = new Map<string, Tally>();
  let weight = 0;

  function count(pair: string, result: keyof Tally, by = 1): void {
    const tally = tallies.get(pair) ?? { ...EMPTY_TALLY };
    tally[result] += by;
    tallies.set(pair, tally);
  }

  async function compare(shadow: Revision, revision: string, answered: Answered): Promise<keyof Tally> {
    await setImmediate();
    const { decisionId: decision, facets, result, roles } = answered;
    const other = await answered.evaluateWith(shadow);
    const active = { ...summaryOf(result), revision, terms: termsOf(result) };
    const candidate = { ...summaryOf(other), terms: termsOf(other) };
    const change =
      changeBetween(active, candidate) ??
      (!isDeepStrictEqual(active.terms, candidate.terms) && "changedTerms");
    if (!change) return "agreed";
    const kept = roles?.slice(0, MAX_ROLES).map((role) => columnText(role));
    const body: Disagreement = { change, roles: kept, active, shadow: candidate };
    const row = { decision, facets, revision: shadow.name, body: JSON.stringify(body) };
    await recorder.append({ id: recorder.nextId(), type: "shadow", ...row });
    return change;
  }

  return {
    offer(active, describe) {
      const { shadow } = revisions;
      if (!shadow) return;
      const pair = `${shadow.name} ${active}`;
      const note = (result: keyof Tally): void => {
        count(pair, result);
        metrics.shadowed(result);
      };
      if (weight > MAX_WEIGHT) return note("shed");
      const answered = describe();
      const held = CALL_WEIGHT + answered.length;
      weight += held;
      void compare(shadow.hold(), active, answered)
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
