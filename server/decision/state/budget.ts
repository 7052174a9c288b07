import { parsePointer, valueAt } from "../../json/pointer.js";
import type { Reason } from "../../call.js";
import type { Charge, Quote } from "../../state/budgets.js";
import { keyOf } from "../../state/keys.js";
import type { PolicyResult } from "../result.js";
import { deny, type TransactionContext } from "./transaction.js";

export function chargeOf({ result, subjectKey }: TransactionContext): Charge | undefined {
  const { budget, grant } = result;
  if (!budget) return undefined;
  // Budgets that name no grant are told apart by their terms, or a short window would reset a long one.
  const name = grant ?? JSON.stringify(budget);
  const key = "calls" in budget ? keyOf(subjectKey, name) : keyOf(subjectKey, name, budget.sum);
  return { budget: key, ...costOf(budget, result), windowMs: budget.per };
}

/** Why the call would not fit its budget even if none of it were spent. */
export function neverFits(result: PolicyResult): Reason | undefined {
  const { budget } = result;
  if (!budget) return undefined;
  const { amount, max } = costOf(budget, result);
  if ("sum" in budget && !(amount >= 0)) {
    const message = `${budget.sum} counts against a budget, so it must be a number, 0 or more`;
    return { code: "invalid_arguments", message };
  }
  if (amount > max)
    return { code: "budget_exhausted", message: "this call alone is more than the whole budget" };
}

export function denyCharge(state: TransactionContext, { endsAt }: Quote): PolicyResult {
  state.context.retryAt = endsAt.toISOString();
  return deny(state, "budget_exhausted", `the budget is spent: try again at ${state.context.retryAt}`);
}

function costOf(
  budget: NonNullable<PolicyResult["budget"]>,
  { action }: PolicyResult,
): Pick<Charge, "amount" | "max"> {
  if ("calls" in budget) return { amount: 1, max: budget.calls };
  const value = valueAt(action!.arguments, parsePointer(budget.sum));
  return { amount: typeof value === "number" ? value : NaN, max: budget.max };
}
