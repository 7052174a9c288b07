import { z } from "zod";
import { KINDS } from "../../call.js";
import { plainText } from "../../json/check.js";
import { momentSchema } from "../../time/moment.js";
import { firstIdAt, isId } from "../id.js";
import { columnText, FACETS } from "../row.js";
import { CONFIRM_REASON, type Scope } from "../stored.js";
import { argumentSchema } from "./argument.js";
import { targetSchema } from "./target.js";

const text = z.string().optional();

export const spanShape = { since: momentSchema.optional(), until: momentSchema.optional() };

export const pagingShape = {
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().refine(isId, "expected the `next` of an earlier page").optional(),
};

export const filtersSchema = z.strictObject({
  subject: text,
  agent: text,
  tenant: text,
  server: text,
  tool: text,
  kind: z.enum(KINDS).optional(),
  session: text,
  allow: z.stringbool().optional(),
  reason: text,
  wouldDeny: plainText(128)
    .refine((code) => code !== "false", "expected true or a reason code")
    .optional(),
  target: targetSchema.optional(),
  argument: argumentSchema.optional(),
  unfinished: z.stringbool().optional(),
  ...spanShape,
});

export type Filters = z.infer<typeof filtersSchema>;

/** A column of `octroi.records` and an operator, with what it is compared to. */
export type Condition = [comparison: string, value: string | boolean];

/** Leaves out the comparisons that have no value. */
export function conditions(...given: [string, (string | boolean)?][]): Condition[] {
  return given.filter((condition): condition is Condition => condition[1] !== undefined);
}

export function columnConditions(scope: Scope, filters: Filters): Condition[] {
  return conditions(
    ...[...FACETS, "reason" as const].map((name): [string, string?] => [
      `${name} =`,
      columnText(filters[name]),
    ]),
    ["allow =", filters.allow],
    // A confirm is no allow, and no deny either. It is found by its reason.
    ["reason <>", filters.allow === false && filters.reason === undefined ? CONFIRM_REASON : undefined],
    ["allow =", filters.unfinished || undefined],
    ...wouldDenyConditions(filters.wouldDeny),
    ["tenant =", columnText(scope.tenant)],
    ["server =", columnText(scope.server)],
  );
}

/** `code` is the reason that an observed call would have been denied for, or `true` for any. */
function wouldDenyConditions(code: string | undefined): [string, string?][] {
  if (code === undefined) return [];
  const codes = `"codes":["observed",${JSON.stringify(code)}`.replace(/[\\%_]/g, "\\$&");
  return [
    ["reason =", "observed"],
    ["body LIKE", code === "true" ? undefined : `%${codes}%`],
  ];
}

export function spanConditions({ since, until }: Filters, now: number): Condition[] {
  return conditions(["id >=", since && firstIdAt(since(now))], ["id <", until && firstIdAt(until(now))]);
}

/** Joins the conditions with AND, and appends their parameters to `values`. */
export function allOf(all: readonly Condition[], values: unknown[]): string {
  return all.map(([comparison, value]) => `r.${comparison} $${values.push(value)}`).join(" AND ") || "true";
}

export function hintFor({ since, until, ...filters }: Filters, now: number): string | undefined {
  if (since && until && since(now) > until(now)) return "since is later than until: swap them";
  if (since && since(now) === until?.(now))
    return "since and until are the same moment, because a day means its start: for that whole day, end at the next";
  const padded = FACETS.find((name) => filters[name] !== filters[name]?.trim());
  return padded && `the ${padded} begins or ends with a space, and names are matched whole`;
}
