// The allowed decisions that this replica has just committed. A row never changes, so completing it needs no read.
import { FACETS, type Row } from "./row.js";
import type { Decided, DecisionBody, StoredRow } from "./stored.js";

const GENERATION_ROWS = 512;

export interface RecentDecisions {
  /** Call it only once the rows are committed. */
  add(rows: readonly Row[]): void;
  /** Returns a decision once, without its payload. */
  take(id: string): Decided | undefined;
}

export function recentDecisions(): RecentDecisions {
  let newer = new Map<string, Omit<Row, "payload">>();
  let older: typeof newer = new Map();
  return {
    add(rows) {
      for (const { id, type, allow, facets, reason, revision, body } of rows) {
        if (type !== "decision" || !allow) continue;
        if (newer.size >= GENERATION_ROWS) [older, newer] = [newer, new Map<string, Omit<Row, "payload">>()];
        newer.set(id, { id, type, allow, facets, reason, revision, body });
      }
    },
    take(id) {
      const row = newer.get(id) ?? older.get(id);
      if (!row) return undefined;
      if (!newer.delete(id)) older.delete(id);
      const { type, allow, reason = null, revision = null, body, facets } = row;
      const decision = {
        id,
        type,
        allow,
        body,
        decision: null,
        reason,
        revision,
        payload: null,
      } as StoredRow;
      for (const facet of FACETS) decision[facet] = facets[facet] ?? null;
      return { decision, body: JSON.parse(body) as DecisionBody };
    },
  };
}
