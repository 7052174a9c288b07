import { parsePointer, valueAt } from "../../json/pointer.js";
import type { Charge, Quote } from "../../state/budgets.js";
import { keyOf } from "../../state/keys.js";
import { refusal, type Settled, type Sitting } from "./sitting.js";

export function chargeOf({ ruling: { verdict, action }, holder }: Sitting): Charge | undefined {
  const { budget, grant } = verdict;
  if (!budget) return undefined;
  // Budgets that name no grant are told apart by their terms, or a short window would reset a long one.
  const name = grant ?? JSON.stringify(budget);
  if ("calls" in budget)
    return { budget: keyOf(holder, name), amount: 1, max: budget.calls, windowMs: budget.per };
  const value = valueAt(action!.arguments, parsePointer(budget.sum));
  const amount = typeof value === "number" ? value : NaN;
  return { budget: keyOf(holder, name, budget.sum), amount, max: budget.max, windowMs: budget.per };
}

export function refuseAmount({ ruling }: Sitting): Settled {
  const { sum } = ruling.verdict.budget as { sum: string };
  return {
    unrecorded: refusal(
      ruling,
      "invalid_arguments",
      `${sum} counts against a budget, so it must be a number, 0 or more`,
    ),
  };
}

export function refuseCharge({ ruling }: Sitting, { amount, max, endsAt }: Quote): Settled {
  const retryAt = amount > max ? undefined : endsAt.toISOString();
  const message = retryAt
    ? `the budget is spent: try again at ${retryAt}`
    : "this call alone is more than the whole budget";
  return { unrecorded: refusal(ruling, "budget_exhausted", message, { retryAt }) };
}
