// Two policies are compared by what they say, before repeats, budgets and approvals are applied.
import { isDeepStrictEqual } from "node:util";
import { CONFIRM_REASON, type Effect } from "../audit/stored.js";
import { maskedFields } from "../decision/answer.js";
import { labelsLeftBy } from "../decision/labels.js";
import type { QueryResult } from "../decision/query.js";
import { OPENNESS, type PolicyResult } from "../decision/result.js";
import type { Judgement } from "../decision/steps.js";
import { DEFAULT_MAX_BYTES } from "../screen/rules.js";

export const UNKNOWN_CAUSES = {
  disk_not_seen:
    "the answer depends on the disk, where the enforcer looked only for what another bundle named",
  other_sandbox: "its sandbox was set up for another bundle, and `octroi hook setup` would change the answer",
  terms_not_known: "the bundle that decided it can't be loaded, or no longer gives that answer",
};

/** An effect, with the reason that a caller would be given. */
export interface Summary {
  effect: Effect;
  allow: boolean;
  reason: string;
  terms?: Pick<PolicyResult, "budget" | "approval" | "max_sensitivity"> & { maskedFields?: string[] };
}

export interface Difference {
  change: "newlyAllowed" | "newlyDenied" | "changedTerms" | "unknown";
  /** The names of the terms that differ, where the effect is the same. */
  changedTerms?: string[];
  /** Why the change is unknown. */
  cause?: keyof typeof UNKNOWN_CAUSES;
  before: Summary;
  after: Summary;
}

/** Undefined if the two agree. */
export type Comparison = Difference | undefined;

type Result = Judgement | QueryResult;

/** The answer that was given. A replay has no `result` if it can't load the bundle that gave it. */
export interface Given<Full = Result> {
  summary: Summary;
  result?: Full;
}

const HELD: Partial<Record<Effect, string>> = { approval: "approval_required", confirm: CONFIRM_REASON };

export function summaryFor(effect: Effect, reason: string): Summary {
  return { effect, allow: effect === "allow", reason: HELD[effect] ?? reason };
}

export function summaryOf(result: Result): Summary {
  const { effect, reasons, budget, approval, max_sensitivity = "internal" } = result;
  const summary = summaryFor(effect, reasons[0].code);
  if (effect === "deny" || !("call" in result)) return summary;
  return {
    ...summary,
    terms: { budget, approval, max_sensitivity, maskedFields: maskedFields(result).sort() },
  };
}

/** All that follows from an answer beside its effect. Some of it is secret, so a report has only the names. */
function termsOf(result: Result): Record<string, unknown> {
  if (!("call" in result)) return { value: result.value };
  if (result.effect === "deny") return {};
  const { entry, revision, action, confirm } = result;
  const labels = labelsLeftBy(result);
  return {
    ...summaryOf(result).terms,
    confirm: confirm ?? false,
    arguments: action.arguments ?? {},
    maxBytes: entry?.result.maxBytes ?? DEFAULT_MAX_BYTES,
    screening: revision.secrets,
    secretArguments: entry?.secretArguments ?? [],
    ticket: entry !== undefined && entry.kind !== "read",
    dedupe: entry?.dedupeMs,
    labels: labels.length > 0 && [new Set(labels), revision.labelWindowMs],
  };
}

/** Needing an approval or a confirmation lies between a deny and an allow. `others` are terms known to differ. */
export function compare({ summary, result }: Given, candidate: Result, others: string[] = []): Comparison {
  const isReproduced = result?.effect === summary.effect;
  const before = { ...summary, terms: isReproduced ? summaryOf(result).terms : undefined };
  const sides = { before, after: summaryOf(candidate) };
  const rise = OPENNESS[candidate.effect] - OPENNESS[summary.effect];
  if (rise !== 0) return { change: rise > 0 ? "newlyAllowed" : "newlyDenied", ...sides };
  const terms = Object.entries(termsOf(candidate));
  if (terms.length === 0) return undefined;
  if (!isReproduced) return { change: "unknown", cause: "terms_not_known", ...sides };
  const earlier = termsOf(result);
  const changed = terms.filter(([name, value]) => !isDeepStrictEqual(earlier[name], value));
  const changedTerms = [...changed.map(([name]) => name), ...others];
  return changedTerms.length > 0 ? { change: "changedTerms", changedTerms, ...sides } : undefined;
}
