// Two policies are compared by what they say, before keys, budgets and approvers have their turn.
import type { Effect } from "../audit/stored.js";
import { effectOf, type Verdict } from "../decision/verdict.js";

export interface Stance {
  effect: Effect;
  allow: boolean;
  reason: string;
}

export type Change = "newlyAllowed" | "newlyDenied";

const OPENNESS: Record<Effect, number> = { deny: 0, approval: 1, allow: 2 };

export function stance(effect: Effect, reason: string): Stance {
  return { effect, allow: effect === "allow", reason: effect === "approval" ? "approval_required" : reason };
}

export function stanceOf(verdict: Verdict): Stance {
  return stance(effectOf(verdict), verdict.reasons[0]!.code);
}

/** Needing an approval lies between a deny and an allow. */
export function changeBetween(before: Stance, after: Stance): Change | undefined {
  if (before.effect === after.effect) return undefined;
  return OPENNESS[after.effect] > OPENNESS[before.effect] ? "newlyAllowed" : "newlyDenied";
}
