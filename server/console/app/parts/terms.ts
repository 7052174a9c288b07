// The terms of an allow, in words.
import { type Content, literal, separated } from "../dom.js";
import { count, plural, span } from "../format.js";
import type { Trial } from "../shapes.js";

export function approvalTerms(approval: Trial["approval"]): Content {
  if (!approval) return undefined;
  const groups = [approval.roles, ...(approval.and_roles ?? [])];
  const approvers = groups.map((anyOf) => separated(anyOf.map(literal), " or "));
  return [separated(approvers, ", who is also "), `, within ${span(approval.expires)}`];
}

export function budgetTerms(budget: Trial["budget"]): Content {
  if (!budget) return undefined;
  const amount =
    "calls" in budget ? plural(budget.calls, "call") : [`${count(budget.max)} of `, literal(budget.sum)];
  return [amount, ` in ${span(budget.per)}`];
}
