// Every row is in a segment or else in its chain's tail. Chains only grow at the end, so a late commit is never missed.
import type { Queryable } from "../../store/database.js";
import { inDay } from "../days.js";

/** Consecutive rows of one chain. Places are text, so that a forged one of any size can be read. */
export interface Part {
  day: number;
  chain: string;
  after: string;
  last: string;
}

export const PART_COLUMNS = "day, chain, after_seq::text AS after, last_seq::text AS last";

export function sizeOf({ after, last }: Part): number {
  return Number(last) - Number(after);
}

/** A WITH clause that gives `ends`: the last row of each of the day's chains. Each costs one index lookup. */
export function withChainEnds(day: number): string {
  const last = (condition: string): string =>
    `(SELECT chain, seq FROM octroi.records WHERE ${inDay(day)} AND ${condition} ORDER BY chain DESC, seq DESC LIMIT 1)`;
  return `WITH RECURSIVE ends AS (${last("true")} UNION ALL SELECT next.* FROM ends, LATERAL ${last("chain < ends.chain")} next)`;
}

export function tailsQuery(day: number): string {
  return `${withChainEnds(day)} SELECT ${day}::bigint AS day, chain, after_seq, seq AS last_seq FROM ends, LATERAL (
      SELECT coalesce(max(last_seq), 0) AS after_seq FROM octroi.segments WHERE day = ${day} AND chain = ends.chain
    ) indexed WHERE after_seq < seq`;
}

export function tailsOf(db: Queryable, day: number): Promise<Part[]> {
  return db.query(`SELECT ${PART_COLUMNS} FROM (${tailsQuery(day)}) tails`);
}

/** A subquery for the rows of the outer query's `part`. OFFSET keeps other conditions from changing its index. */
export function rowsOfPart(day: number): string {
  return `(SELECT * FROM octroi.records WHERE ${inDay(day)}
    AND chain = part.chain AND seq > part.after_seq AND seq <= part.last_seq ORDER BY seq OFFSET 0)`;
}
