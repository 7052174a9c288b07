// The terms of an allow, in words.
import { type Content, literal, separated } from "../dom.js";
import { count, plural, span } from "../format.js";
import type { Trial } from "../shapes.js";

export function approvalTerms(approval: Trial["approval"]): Content {
  if (!approval) return undefined;
  const { roles, and_roles: andRoles = [], expires, lasts } = approval;
  const lasting = lasts !== undefined && `, and may last ${span(lasts)}`;
  return [approverRoles([roles, ...andRoles]), `, within ${span(expires)}`, lasting];
}

/** One person needs a role from each list. */
export function approverRoles(lists: string[][]): Content {
  return separated(
    lists.map((anyOf) => separated(anyOf.map(literal), " or ")),
    ", who is also ",
  );
}

export function budgetTerms(budget: Trial["budget"]): Content {
  if (!budget) return undefined;
  const amount =
    "calls" in budget ? plural(budget.calls, "call") : [`${count(budget.max)} of `, literal(budget.sum)];
  return [amount, ` in ${span(budget.per)}`];
}
