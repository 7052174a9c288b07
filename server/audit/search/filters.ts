import { z } from "zod";
import { KINDS } from "../../call.js";
import { plainText } from "../../json/check.js";
import { momentSchema } from "../../time/moment.js";
import { firstIdAt, isId } from "../id.js";
import { grantMember } from "../index/summary.js";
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
  grant: text,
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
    ...grantConditions(filters),
    ["tenant =", columnText(scope.tenant)],
    ["server =", columnText(scope.server)],
  );
}

/** `code` is the reason that an observed call would have been denied for, or `true` for any. */
function wouldDenyConditions(code: string | undefined): [string, string?][] {
  if (code === undefined) return [];
  return [
    ["reason =", "observed"],
    ["body LIKE", code === "true" ? undefined : holding(`"codes":["observed",${JSON.stringify(code)}`)],
  ];
}

/** A denial names the grant that came nearest, which it did not use. So it is found only if denials are asked for. */
function grantConditions({ grant, allow, reason }: Filters): [string, string?][] {
  if (!grant) return [];
  const wantsDenials = allow === false || reason !== undefined;
  return [
    ["body LIKE", holding(grantMember(grant))],
    ["allow OR r.reason SIMILAR TO", wantsDenials ? undefined : `${CONFIRM_REASON}|approval_required`],
  ];
}

/** A pattern for LIKE. */
function holding(part: string): string {
  return `%${part.replace(/[\\%_]/g, "\\$&")}%`;
}

export function spanConditions({ since, until }: Filters, now: number): Condition[] {
  return conditions(["id >=", since && firstIdAt(since(now))], ["id <", until && firstIdAt(until(now))]);
}

/** Joins the conditions with AND, and appends their parameters to `values`. */
export function allOf(all: readonly Condition[], values: unknown[]): string {
  return all.map(([comparison, value]) => `(r.${comparison} $${values.push(value)})`).join(" AND ") || "true";
}

/** A likely slip in the filters. A path that is mistyped may still find the calls on the folders above it. */
export function hintFor(
  { since, until, ...filters }: Filters,
  now: number,
  isEmpty: boolean,
): string | undefined {
  if (since && until && since(now) > until(now)) return "since is later than until: swap them";
  if (since && since(now) === until?.(now))
    return "since and until are the same moment, because a day means its start: for that whole day, end at the next";
  const padded = ([...FACETS, "reason", "grant", "target"] as const).find(
    (name) => filters[name] !== filters[name]?.trim(),
  );
  if (padded) return `the ${padded} begins or ends with a space, and names are matched whole`;
  const { target } = filters;
  if (target?.includes("*"))
    return "the target takes no wildcard: a folder finds the calls on all that is below it";
  if (!isEmpty || !target || target.startsWith("/")) return undefined;
  return "the target was taken for a host, table, recipient or program: to find a file, give its whole path, from /";
}
