// Reads all the decisions of a span, oldest first, a page at a time.
import type { Database } from "../store/database.js";
import type { Span } from "./days.js";
import { firstIdAt } from "./id.js";
import { COLUMNS_WITHOUT_PAYLOAD, pageReader, type Scope, type StoredRow } from "./stored.js";
import { readWindows, windowsOf } from "./windows.js";

/** What a long read sends as JSON Lines: its progress after each page, and last of all its report. */
export type ReportEvent<Report> = { progress: { done: number; total: number } } | { report: Report };

export interface DecisionPages {
  /** How many there were at the start. */
  total: number;
  /** The rows that follow `after`, without their payloads. Empty at the end. */
  read(after?: StoredRow): Promise<StoredRow[]>;
}

const PAGE_ROWS = 500;

export async function decisionPages(db: Database, scope: Scope, span: Span): Promise<DecisionPages> {
  const reader = pageReader(db, scope);
  const windows = await windowsOf(db, span);
  const counts = await readWindows(windows, (window) =>
    reader.query<{ count: number }>(
      `SELECT count(*) FROM octroi.records WHERE type = 'decision' AND ${window}`,
    ),
  );
  return {
    total: counts.reduce((sum, { count }) => sum + count, 0),
    async read(after) {
      for (; windows.length > 0; windows.shift()) {
        const rows = await reader.query<StoredRow>(
          `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r WHERE r.type = 'decision' AND ${windows[0]} AND r.id > $1
           ORDER BY r.id LIMIT ${PAGE_ROWS}`,
          [after?.id ?? firstIdAt(span.since)],
        );
        if (rows.length > 0) return rows;
      }
      return [];
    },
  };
}
