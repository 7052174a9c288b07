import { parsePointer, valueAt } from "../../json/pointer.js";
import type { JsonObject } from "../../json/value.js";
import type { Charge, Quote } from "../../state/budgets.js";
import { keyOf } from "../../state/keys.js";
import { type Answer, type Budget, denial } from "../result.js";
import type { CallVerdict, Judgement } from "../steps.js";

export function chargeOf({ budget, grant, action }: Judgement, subjectKey: string): Charge | undefined {
  if (!budget) return undefined;
  // Budgets that name no grant are told apart by their terms, or a short window would reset a long one.
  const name = grant ?? JSON.stringify(budget);
  const key = "calls" in budget ? keyOf(subjectKey, name) : keyOf(subjectKey, name, budget.sum);
  return { budget: key, ...costOf(budget, action.arguments), windowMs: budget.per };
}

/** A denial if the call would not fit its budget even if none of it were spent. */
export function neverFits({ budget, action }: Pick<Judgement, "budget" | "action">): Answer | undefined {
  if (!budget) return undefined;
  const { amount, max } = costOf(budget, action.arguments);
  if ("sum" in budget && !(amount >= 0))
    return denial(
      "invalid_arguments",
      `${budget.sum} counts against a budget, so it must be a number, 0 or more`,
    );
  if (amount > max) return denial("budget_exhausted", "this call alone is more than the whole budget");
}

export function overBudget({ endsAt }: Quote): CallVerdict {
  const retryAt = endsAt.toISOString();
  return { ...denial("budget_exhausted", `the budget is spent: try again at ${retryAt}`), retryAt };
}

function costOf(budget: Budget, args: JsonObject | undefined): Pick<Charge, "amount" | "max"> {
  if ("calls" in budget) return { amount: 1, max: budget.calls };
  const value = valueAt(args, parsePointer(budget.sum));
  return { amount: typeof value === "number" ? value : NaN, max: budget.max };
}
