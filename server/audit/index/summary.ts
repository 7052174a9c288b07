// What the index keeps of a segment's rows. It is built row by row, from the table or as they are committed.
import { DAY_MS } from "../../../clients/common/duration.js";
import { FACETS, type Row } from "../row.js";
import { dayOfId } from "../windows.js";
import { termHash } from "./bloom.js";
import { count, type IndexedRow, type Totals } from "./totals.js";

/** A segment ends at each multiple of this in its chain, so every replica cuts a chain at the same places. */
export const SEGMENT_ROWS = 256;

/** A segment with more terms than this gets no filter, and every search reads it. */
const MAX_TERMS = 50_000;
const FACET_STARTS = FACETS.map((facet) => [facet, termHash(`${facet} = `)] as const);
const [REASON_START, ALLOW_START] = [termHash("reason = "), termHash("allow = ")];
const GRANT_MEMBER = /"grant":"(?:[^"\\]|\\.)*"/;

/** A grant as a decision's body spells it, which is also its term in the index. */
export function grantMember(grant: string): string {
  return `"grant":${JSON.stringify(grant)}`;
}

export interface Summary {
  /** It holds the chain's rows past `after`, up to `last`. */
  after: string;
  last: string;
  leastId: string;
  greatestId: string;
  /** The hashes of its decisions' terms. Absent if they are too many, or unknown. */
  terms?: Set<number>;
  hasAllow: boolean;
  /** The decisions from before the previous day that its rows follow from. */
  late: string[];
  totals: Totals;
}

export function newSummary(after: string, { id }: Pick<Row, "id">): Summary {
  const ids = { leastId: id, greatestId: id };
  return { after, last: after, ...ids, terms: new Set(), hasAllow: false, late: [], totals: new Map() };
}

export function addRow(summary: Summary, row: IndexedRow & Pick<Row, "body">): void {
  const { id, decision, facets, allow, reason, body } = row;
  if (id < summary.leastId) summary.leastId = id;
  if (id > summary.greatestId) summary.greatestId = id;
  if (decision && dayOfId(decision) < dayOfId(id) - DAY_MS) summary.late.push(decision);
  if (row.type !== "decision") return;
  summary.hasAllow ||= allow === true;
  count(summary.totals, row);
  for (const [facet, start] of FACET_STARTS)
    if (facets[facet] !== undefined) summary.terms?.add(termHash(facets[facet], start));
  summary.terms?.add(termHash(String(reason), REASON_START)).add(termHash(String(allow), ALLOW_START));
  const grant = GRANT_MEMBER.exec(body)?.[0];
  if (grant) summary.terms?.add(termHash(grant));
}

export function addTerms(summary: Summary, hashes: number[]): void {
  for (const hash of hashes) summary.terms?.add(hash);
  if (summary.terms && summary.terms.size > MAX_TERMS) summary.terms = undefined;
}
