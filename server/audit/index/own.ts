// Summaries of the rows that this replica commits, so that the index need not read them back.
import type { Chained } from "../chain.js";
import { timeOfId } from "../id.js";
import { TAIL_MS } from "./segments.js";
import { addRow, addTerms, newSummary, SEGMENT_ROWS, type Summary } from "./summary.js";
import { storedNames, termHashesOf } from "./targets.js";

/** A query through OPA's API comes with no terms. Reading a longer one here would keep other callers waiting. */
const SHORT_PAYLOAD = 2048;

export interface OwnSummaries {
  /** Call it only once the rows are committed. */
  add(committed: Chained): void;
  /** Hands over each chain's finished summaries, in order. What is lost from here is indexed from the table. */
  take(now: number): Map<string, Summary[]>;
}

export function ownSummaries(): OwnSummaries {
  const open = new Map<string, Summary>();
  let finished = new Map<string, Summary[]>();

  function finish(chain: string, summary: Summary): void {
    if (finished.has(chain)) finished.get(chain)!.push(summary);
    else finished.set(chain, [summary]);
  }

  return {
    add({ heads, rows }) {
      if (heads.length > 1) return;
      const { chain, seq } = heads[0]!;
      let place = seq - rows.length;
      let summary = open.get(chain)?.last === String(place) ? open.get(chain) : undefined;
      for (const row of rows) {
        if (place % SEGMENT_ROWS === 0) summary = newSummary(String(place), row);
        place++;
        if (row.type === "decision" && !row.terms && row.payload!.length > SHORT_PAYLOAD) summary = undefined;
        if (!summary) continue;
        addRow(summary, row);
        if (row.type === "decision") addTerms(summary, row.terms ?? termHashesOf(storedNames(row.payload!)));
        if (place % SEGMENT_ROWS === 0) finish(chain, { ...summary, last: String(place) });
      }
      if (summary && place % SEGMENT_ROWS !== 0) open.set(chain, { ...summary, last: String(place) });
      else open.delete(chain);
    },
    take(now) {
      for (const [chain, { leastId }] of open) if (timeOfId(leastId) < now - TAIL_MS) open.delete(chain);
      const taken = finished;
      finished = new Map();
      return taken;
    },
  };
}
