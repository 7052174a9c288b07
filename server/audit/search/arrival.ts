// Pages in the order that calls arrived. The record is in the order of the answers, and a call that came first may be
// answered last.
import type { Queryable } from "../../store/database.js";
import { historiesOf } from "../history.js";
import { firstIdAt, timeOfId } from "../id.js";
import type { ScanPage } from "./scan.js";

/** A call that took longer than this is placed as if it had not, so that a page need look no further ahead. */
const LONGEST_ANSWER_MS = 60_000;

interface Arrival {
  id: string;
  time: number;
  micros: number;
}

/** `findAfter` gives the matches in the record's own order, oldest first. */
export async function inArrivalOrder(
  db: Queryable,
  { cursor, limit }: { cursor?: string; limit: number },
  findAfter: (cursor?: string) => Promise<ScanPage>,
): Promise<ScanPage> {
  const [shown] = await arrivalsOf(db, cursor ? [cursor.toLowerCase()] : []);
  let next = shown ? firstIdAt(shown.time) : cursor;
  let found: Arrival[] = [];
  let last: Arrival | undefined;
  do {
    const page = await findAfter(next);
    const later = (await arrivalsOf(db, page.ids)).filter((each) => !shown || byArrival(each, shown) > 0);
    found = [...found, ...later].sort(byArrival).slice(0, limit + 1);
    last = found.slice(0, limit).at(-1);
    next = page.next;
  } while (next && timeOfId(next) <= ((last ?? shown)?.time ?? -Infinity) + LONGEST_ANSWER_MS);
  const ids = found.slice(0, limit).map(({ id }) => id);
  if (!next && found.length <= limit) return { ids };
  return { ids, next: last?.id ?? firstIdAt(timeOfId(next!)) };
}

async function arrivalsOf(db: Queryable, ids: string[]): Promise<Arrival[]> {
  return (await historiesOf(db, ids)).map(({ decision: { id }, body }) => {
    const answered = timeOfId(id);
    const time = Math.min(Math.max(Date.parse(body.time), answered - LONGEST_ANSWER_MS), answered);
    return { id, time, micros: body.arrivalMicros ?? 0 };
  });
}

function byArrival(a: Arrival, b: Arrival): number {
  return a.time - b.time || a.micros - b.micros || a.id.localeCompare(b.id);
}
