// Chooses the parts of the record that one step of a search reads.
import type { Queryable } from "../../store/database.js";
import { DAY_MS } from "../../../clients/common/duration.js";
import { firstIdAt, timeOfId } from "../id.js";
import { mayHold } from "../index/bloom.js";
import { type Part, PART_COLUMNS, tailsOf } from "../index/parts.js";
import { dayOfId, type Order } from "../windows.js";

/** The ids that are at least `from` and less than `to`. */
export interface Range {
  from: string;
  to: string;
}

/** What the index can tell of a search. */
export interface Lookup {
  /** A match has all of `terms`, and one of the target's. */
  terms: string[];
  target?: { own: string; above: string[] };
  unfinished?: boolean;
  order: Order;
}

/** With `named`, no row of it reaches the target by a glob or a folder. */
export type Candidate = Part & { named?: boolean };

export interface Plan {
  /** Every match within `range` is in one of the segments or tails. */
  range: Range;
  segments: Candidate[];
  /** All of one day. */
  tails: Part[];
}

const OPEN_DAYS_READ = 8;
const SEGMENTS_TESTED = 20_000;
const SEGMENTS_READ = 32;

/** Plans for the start of `whole`. Tails are found first, so rows that are indexed meanwhile are not missed. */
export async function planStep(db: Queryable, lookup: Lookup, whole: Range): Promise<Plan> {
  const { range, tails } = await nearestTails(db, lookup.order, whole);
  return { ...(await nearestSegments(db, lookup, range)), tails };
}

/** Cuts the far end off a range, so that it ends with `day`. */
export function throughDay(range: Range, order: Order, day: number): Range {
  return endAt(range, order, order === "asc" ? day + DAY_MS : day);
}

export function endAt({ from, to }: Range, order: Order, ms: number): Range {
  const end = firstIdAt(ms);
  return order === "asc" ? { from, to: end < to ? end : to } : { from: end > from ? end : from, to };
}

async function nearestTails(db: Queryable, order: Order, range: Range): Promise<Omit<Plan, "segments">> {
  const days = await db.query<{ day: number }>(
    `SELECT DISTINCT day FROM octroi.open_days WHERE day >= $1 AND day < $2 ORDER BY day ${order} LIMIT ${OPEN_DAYS_READ}`,
    [dayOfId(range.from), timeOfId(range.to) + (range.to === firstIdAt(timeOfId(range.to)) ? 0 : 1)],
  );
  for (const [index, { day }] of days.entries()) {
    const tails = await tailsOf(db, day);
    if (tails.length > 0 || index + 1 === OPEN_DAYS_READ)
      return { range: throughDay(range, order, day), tails };
  }
  return { range, tails: [] };
}

/** Segments of different chains overlap in time. It takes all that span the start, and the nearest beyond. */
async function nearestSegments(db: Queryable, lookup: Lookup, range: Range): Promise<Omit<Plan, "tails">> {
  const { terms, target, unfinished, order } = lookup;
  const { from, to } = range;
  const above = target?.above.map((term) => mayHold("bloom", [term])).join(" OR ") || "false";
  const holdsOne = target ? `${mayHold("bloom", [target.own])} OR ${above}` : "true";
  const columns = `${PART_COLUMNS}, bloom IS NOT NULL AND NOT (${above}) AS named`;
  const matches = `(bloom IS NULL OR ${mayHold("bloom", terms)} AND (${holdsOne}))${unfinished ? " AND unfinished IS NOT FALSE" : ""}`;
  const [near, beyond, edge, farthestSpanning] =
    order === "asc"
      ? ["least_id", "least_id >= $3", timeOfId(from) + 1, `least_id >= '${firstIdAt(dayOfId(from))}'`]
      : [
          "greatest_id",
          "greatest_id < $3",
          timeOfId(to) - 1,
          `greatest_id < '${firstIdAt(dayOfId(to) + DAY_MS)}'`,
        ];
  const inRange = "FROM octroi.segments WHERE greatest_id >= $1 AND least_id < $2";
  const found = await db.query<Candidate & { near: string; place: number | null }>(
    `SELECT ${columns}, ${near} AS near, NULL AS place ${inRange} AND NOT ${beyond} AND ${farthestSpanning} AND ${matches}
     UNION ALL (
       SELECT ${columns}, ${near}, place FROM (
         SELECT *, row_number() OVER (ORDER BY ${near} ${order} ROWS UNBOUNDED PRECEDING) AS place ${inRange} AND ${beyond}
         ORDER BY ${near} ${order} LIMIT ${SEGMENTS_TESTED}
       ) tested WHERE place = ${SEGMENTS_TESTED} OR ${matches} LIMIT ${SEGMENTS_READ})`,
    [from, to, firstIdAt(edge)],
  );
  const further = found.filter(({ place }) => place !== null).sort((a, b) => a.place! - b.place!);
  const last = further.at(-1);
  if (further.length < SEGMENTS_READ && last?.place !== SEGMENTS_TESTED) return { range, segments: found };
  return { range: endAt(range, order, timeOfId(last!.near) + (order === "asc" ? 0 : 1)), segments: found };
}
