// Two policies are compared by what they say, before repeats, budgets and approvals are applied.
import { CONFIRM_REASON, type Effect } from "../audit/stored.js";
import { type Answer, OPENNESS } from "../decision/result.js";

/** An effect, with the reason that a caller would be given. */
export interface Summary {
  effect: Effect;
  allow: boolean;
  reason: string;
}

export type Change = "newlyAllowed" | "newlyDenied";

const HELD: Partial<Record<Effect, string>> = { approval: "approval_required", confirm: CONFIRM_REASON };

export function summary(effect: Effect, reason: string): Summary {
  return { effect, allow: effect === "allow", reason: HELD[effect] ?? reason };
}

export function summaryOf({ effect, reasons }: Answer): Summary {
  return summary(effect, reasons[0].code);
}

/** Needing an approval or a confirmation lies between a deny and an allow. */
export function changeBetween(before: Summary, after: Summary): Change | undefined {
  if (before.effect === after.effect) return undefined;
  return OPENNESS[after.effect] > OPENNESS[before.effect] ? "newlyAllowed" : "newlyDenied";
}
