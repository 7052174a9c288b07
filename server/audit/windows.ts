// A statement locks every partition that its constants don't rule out, and PostgreSQL's lock table holds only a few
// years of days. So each statement on the record names a window: a few weeks at most.
import type { Queryable } from "../store/database.js";
import { DAY_MS } from "../../clients/common/duration.js";
import { dayOf, inDay, partitionDays, type Span } from "./days.js";
import { firstIdAt, timeOfId } from "./id.js";

export const WINDOW_DAYS = 32;
export const ALL_TIME: Span = { since: 0, until: Infinity };

export type Order = "asc" | "desc";

/** Conditions on `id` that together cover the span. */
export async function windowsOf(db: Queryable, span: Span, order: Order = "asc"): Promise<string[]> {
  const days = span.until - span.since <= WINDOW_DAYS * DAY_MS ? [] : await partitionDays(db, span);
  const starts = [span.since, ...days.filter((_, index) => index > 0 && index % WINDOW_DAYS === 0)];
  const windows = starts.map(
    (start, index) => `id >= '${firstIdAt(start)}' AND id < '${firstIdAt(starts[index + 1] ?? span.until)}'`,
  );
  return order === "asc" ? windows : windows.reverse();
}

/** Conditions on `id` that together cover the days. */
export function windowsOfDays(days: Iterable<number>): string[] {
  const left = [...new Set(days)];
  const windows = [];
  while (left.length > 0) windows.push(`(${left.splice(0, WINDOW_DAYS).map(inDay).join(" OR ")})`);
  return windows;
}

export function dayOfId(id: string): number {
  return dayOf(timeOfId(id));
}

/** Reads window after window, until it has `limit` rows. */
export async function readWindows<Row>(
  windows: string[],
  read: (window: string) => Promise<Row[]>,
  limit = Infinity,
): Promise<Row[]> {
  const pages: Row[][] = [];
  let count = 0;
  for (const window of windows) {
    pages.push(await read(window));
    if ((count += pages.at(-1)!.length) >= limit) break;
  }
  return pages.flat().slice(0, limit);
}
