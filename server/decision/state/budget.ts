import { parsePointer, valueAt } from "../../json/pointer.js";
import type { Charge, Quote } from "../../state/budgets.js";
import { keyOf } from "../../state/keys.js";
import type { PolicyResult } from "../result.js";
import { deny, type TransactionContext } from "./transaction.js";

export function chargeOf({ result, subjectKey }: TransactionContext): Charge | undefined {
  const { budget, grant, action } = result;
  if (!budget) return undefined;
  // Budgets that name no grant are told apart by their terms, or a short window would reset a long one.
  const name = grant ?? JSON.stringify(budget);
  if ("calls" in budget)
    return { budget: keyOf(subjectKey, name), amount: 1, max: budget.calls, windowMs: budget.per };
  const value = valueAt(action!.arguments, parsePointer(budget.sum));
  const amount = typeof value === "number" ? value : NaN;
  return { budget: keyOf(subjectKey, name, budget.sum), amount, max: budget.max, windowMs: budget.per };
}

export function denyAmount(state: TransactionContext): PolicyResult {
  const { sum } = state.result.budget as { sum: string };
  return deny(
    state,
    "invalid_arguments",
    `${sum} counts against a budget, so it must be a number, 0 or more`,
  );
}

export function denyCharge(state: TransactionContext, { amount, max, endsAt }: Quote): PolicyResult {
  if (amount > max) return deny(state, "budget_exhausted", "this call alone is more than the whole budget");
  state.context.retryAt = endsAt.toISOString();
  return deny(state, "budget_exhausted", `the budget is spent: try again at ${state.context.retryAt}`);
}
