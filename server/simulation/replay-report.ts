import type { StoredRow } from "../audit/stored.js";
import type { Change, Summary } from "./effect.js";

const SKIP_REASONS = {
  payload_removed: "its arguments have expired or were erased",
  secret_arguments: "its arguments held secrets, which are not kept",
  never_judged: "it was refused before any policy saw it",
  labels_not_read: "the candidate needs the subject's labels, which are not on that call's record",
};
export type SkipReason = keyof typeof SKIP_REASONS;

interface Comparison {
  before: Summary;
  after: Summary;
}

type Difference = Comparison & { change: Change; arguments?: unknown };

export type Replayed = Difference | SkipReason | "unchanged";

interface Example extends Comparison {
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
  /** The reason of the side that does not allow. */
  byReason: Ranking;
  examples: Example[];
}

export interface ReplayReport extends Record<Change, Changes> {
  revision: string;
  replayed: number;
  unchanged: number;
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

function changes(): { add(row: StoredRow, difference: Difference): void; summary(): Changes } {
  const tools = new Map<string, number>();
  const subjects = new Map<string, number>();
  const reasons = new Map<string, number>();
  const examples = new Map<string, Example>();
  let count = 0;
  return {
    add({ id, server, tool: name, subject }, { change, before, after, arguments: args }) {
      const tool = [server, name].filter(Boolean).join("/");
      const { reason } = change === "newlyDenied" ? after : before;
      count++;
      addTo(tools, tool);
      addTo(subjects, subject ?? "");
      addTo(reasons, reason);
      const kind = JSON.stringify([tool, subject, reason]);
      if (examples.size === MAX_EXAMPLES || examples.has(kind)) return;
      const shown = args === undefined ? undefined : JSON.stringify(args).slice(0, MAX_EXAMPLE_LENGTH);
      examples.set(kind, { decisionId: id, subject, tool, arguments: shown, before, after });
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
  const changed = { newlyAllowed: changes(), newlyDenied: changes() };
  const skips = new Map<SkipReason, number>();
  let unchanged = 0;
  return {
    add(row, replayed) {
      if (replayed === "unchanged") unchanged++;
      else if (typeof replayed === "string") addTo(skips, replayed);
      else changed[replayed.change].add(row, replayed);
    },
    report() {
      const [newlyAllowed, newlyDenied] = [changed.newlyAllowed.summary(), changed.newlyDenied.summary()];
      const skipped = ranking(skips).map(({ value: code, count }) => ({
        code,
        message: SKIP_REASONS[code],
        count,
      }));
      const replayed = unchanged + newlyAllowed.count + newlyDenied.count;
      return { revision, replayed, unchanged, newlyAllowed, newlyDenied, skipped };
    },
  };
}
