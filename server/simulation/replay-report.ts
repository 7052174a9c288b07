import type { StoredRow } from "../audit/stored.js";
import { type Difference, UNKNOWN_CAUSES } from "./comparison.js";

const SKIP_REASONS = {
  payload_removed: "its arguments have expired or were erased",
  secret_arguments: "its arguments held secrets, which are not kept",
  never_judged: "it was refused before any policy saw it",
  labels_not_read: "the candidate needs the subject's labels, which are not on that call's record",
  ...UNKNOWN_CAUSES,
};
export type SkipReason = keyof typeof SKIP_REASONS;

type DifferentCall = Difference & { arguments?: unknown };

/** Undefined if nothing changes. */
export type Replayed = DifferentCall | SkipReason | undefined;

interface Example extends Difference {
  decisionId: string;
  subject: string | null;
  tool: string;
  /** JSON, cut short if it is long. */
  arguments?: string;
}

type Ranking<Value = string> = { value: Value; count: number }[];

export interface Changes {
  count: number;
  byTool: Ranking;
  bySubject: Ranking;
  /** The reason of the side that does not allow, the terms that differ, or why the answer is unknown. */
  byReason: Ranking;
  examples: Example[];
}

export interface ReplayReport extends Record<Difference["change"], Changes> {
  revision: string;
  /** How many calls could be compared. */
  replayed: number;
  unchanged: number;
  /** Why the others could not. All but `never_judged` count as `unknown`. */
  skipped: { code: SkipReason; message: string; count: number }[];
}

const MAX_EXAMPLES = 10;
const MAX_EXAMPLE_LENGTH = 500;
const MAX_RANKED = 20;
/** Values beyond this many are counted together, so that memory does not grow with the record. */
const MAX_COUNTED = 10_000;

function addTo(counts: Map<string, number>, value: string): void {
  const key = counts.has(value) || counts.size < MAX_COUNTED ? value : "(others)";
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function ranking<Value>(counts: Map<Value, number>): Ranking<Value> {
  const all = [...counts].map(([value, count]) => ({ value, count }));
  return all.sort((a, b) => b.count - a.count).slice(0, MAX_RANKED);
}

function reasonOf({ change, cause, changedTerms, before, after }: Difference): string {
  return cause ?? changedTerms?.join(" and ") ?? (change === "newlyDenied" ? after : before).reason;
}

/** A call that was not evaluated again has a reason to count, and makes no example. */
function changes(): { add(row: StoredRow, found: DifferentCall | SkipReason): void; summary(): Changes } {
  const tools = new Map<string, number>();
  const subjects = new Map<string, number>();
  const reasons = new Map<string, number>();
  const examples = new Map<string, Example>();
  let count = 0;
  return {
    add({ id, server, tool: name, subject }, found) {
      const tool = [server, name].filter(Boolean).join("/");
      const reason = typeof found === "string" ? found : reasonOf(found);
      count++;
      addTo(tools, tool);
      addTo(subjects, subject ?? "");
      addTo(reasons, reason);
      const kind = JSON.stringify([tool, subject, reason]);
      if (typeof found === "string" || examples.size === MAX_EXAMPLES || examples.has(kind)) return;
      const args = found.arguments;
      const shown = args === undefined ? undefined : JSON.stringify(args).slice(0, MAX_EXAMPLE_LENGTH);
      examples.set(kind, { ...found, decisionId: id, subject, tool, arguments: shown });
    },
    summary: () => ({
      count,
      byTool: ranking(tools),
      bySubject: ranking(subjects),
      byReason: ranking(reasons),
      examples: [...examples.values()],
    }),
  };
}

export function replayReporter(revision: string): {
  add(row: StoredRow, replayed: Replayed): void;
  report(): ReplayReport;
} {
  const found = {
    newlyAllowed: changes(),
    newlyDenied: changes(),
    changedTerms: changes(),
    unknown: changes(),
  };
  const skips = new Map<SkipReason, number>();
  let [replayed, unchanged] = [0, 0];
  return {
    add(row, result) {
      const skip = typeof result === "string" ? result : result?.cause;
      if (skip) addTo(skips, skip);
      else replayed++;
      if (!result) unchanged++;
      else if (typeof result !== "string") found[result.change].add(row, result);
      else if (result !== "never_judged") found.unknown.add(row, result);
    },
    report: () => ({
      revision,
      replayed,
      unchanged,
      newlyAllowed: found.newlyAllowed.summary(),
      newlyDenied: found.newlyDenied.summary(),
      changedTerms: found.changedTerms.summary(),
      unknown: found.unknown.summary(),
      skipped: ranking(skips).map(({ value: code, count }) => ({ code, message: SKIP_REASONS[code], count })),
    }),
  };
}
