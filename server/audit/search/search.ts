import { z } from "zod";
import type { Database, Queryable } from "../../store/database.js";
import { spanOf } from "../days.js";
import { historiesOf, withoutOutcome } from "../history.js";
import { firstIdAt, isId } from "../id.js";
import type { IndirectReach } from "../index/guess.js";
import { grantMember } from "../index/summary.js";
import { termsThatReach } from "../index/targets.js";
import { loadPayloads } from "../payloads.js";
import type { Brief } from "../reader/jobs.js";
import { PAYLOADS_AT_ONCE, readPayloads } from "../reader/reader.js";
import { pageReader, type Scope } from "../stored.js";
import { type DecisionView, decisionView } from "../view.js";
import { inArrivalOrder } from "./arrival.js";
import { briefViews } from "./brief.js";
import { columnConditions, filtersSchema, hintFor, pagingShape } from "./filters.js";
import { scanPage, type ScanPage, type Walk } from "./scan.js";

export const searchSchema = filtersSchema
  .extend({
    ...pagingShape,
    order: z.enum(["desc", "asc", "arrival"]).default("desc"),
    brief: z.stringbool().optional(),
  })
  .refine(({ order, session }) => order !== "arrival" || session, {
    path: ["order"],
    error: "arrival needs a session",
  });

export type Search = z.infer<typeof searchSchema>;

export interface FoundDecision extends DecisionView, Brief {
  /** How the call could reach the target that was searched for, if it does not name it. */
  reached?: IndirectReach;
}

export interface Page {
  decisions: FoundDecision[];
  next?: string;
  /** A likely slip in the filters. */
  hint?: string;
}

/** A search stops scanning after this long, and returns a cursor. */
const SEARCH_MS = 100;
/** How many decisions one scan loads for the filters that SQL can't apply. */
const FILTER_BATCH_ROWS = 2000;

/** A page's time and size are bounded, so one that is short or empty may still have a `next`. */
export async function searchDecisions(
  db: Database,
  scope: Scope,
  search: Search,
  now: number,
): Promise<Page> {
  const reader = pageReader(db, scope);
  const indirect = new Map<string, IndirectReach>();
  const fits = payloadFilter(search, indirect);
  const findAfter = (cursor?: string) => findIds(db, scope, { ...search, cursor }, now, fits);
  const { ids, next } =
    search.order === "arrival"
      ? await inArrivalOrder(reader, search, findAfter)
      : await findAfter(search.cursor);
  const hint = hintFor(search, now, ids.length === 0);
  if (ids.length === 0) return { decisions: [], next, hint };
  const { decisions, isCut } = search.brief
    ? { decisions: await briefViews(reader, await historiesOf(reader, ids)), isCut: false }
    : await fullViews(reader, ids);
  return {
    decisions: decisions.map((decision) => ({ ...decision, reached: indirect.get(decision.decisionId) })),
    next: isCut ? decisions.at(-1)!.decisionId : next,
    hint,
  };
}

export async function findDecision(
  db: Database,
  scope: Scope,
  id: string,
): Promise<DecisionView | undefined> {
  return isId(id) ? (await fullViews(pageReader(db, scope), [id.toLowerCase()])).decisions[0] : undefined;
}

/** Resolves to the ids of the rows that fit. */
type PayloadFilter = (rows: { id: string; payload: string | null }[]) => Promise<string[]>;

/** Undefined if the search needs no payload. The filter adds to `indirect` the calls that fit without naming the target. */
function payloadFilter(
  { target, argument }: Search,
  indirect: Map<string, IndirectReach>,
): PayloadFilter | undefined {
  if (!target && !argument) return undefined;
  return async (rows) => {
    const kept = rows.filter(({ payload }) => payload !== null);
    const payloads = kept.map(({ payload }) => payload!);
    const reaches = await readPayloads("matches", payloads, target, argument);
    return kept.flatMap(({ id }, at) => {
      if (typeof reaches[at] === "object") indirect.set(id, reaches[at]);
      return reaches[at] ? id : [];
    });
  };
}

async function findIds(
  db: Database,
  scope: Scope,
  search: Search,
  now: number,
  fits?: PayloadFilter,
): Promise<ScanPage> {
  const { unfinished, limit } = search;
  const deadline = performance.now() + SEARCH_MS;
  const [reader, whole] = [pageReader(db, scope), pageReader(db)];
  const walk = walkOf(scope, search, now);
  const ids: string[] = [];
  let next = search.cursor;
  do {
    let page = await scanPage(reader, whole, walk, next);
    if (unfinished) page.ids = await withoutOutcome(reader, page.ids);
    // The rows are in the reader's scope, and row security on each payload would be slow.
    if (fits) page = await withPayload(whole, page, fits, limit - ids.length);
    ids.push(...page.ids);
    next = page.next;
  } while (next && ids.length <= limit && performance.now() < deadline);
  return ids.length > limit ? { ids: ids.slice(0, limit), next: ids[limit - 1] } : { ids, next };
}

function walkOf(scope: Scope, search: Search, now: number): Walk {
  const { argument, target, grant, unfinished, order, limit } = search;
  const { since, until } = spanOf(search, now);
  const columns = columnConditions(scope, search);
  const terms = columns
    .filter(([comparison]) => comparison.endsWith(" ="))
    .map((condition) => condition.join(" "));
  if (grant) terms.push(grantMember(grant));
  const count = Math.max(limit + 1, argument || target || unfinished ? FILTER_BATCH_ROWS : 0);
  return {
    columns,
    terms,
    target: target ? termsThatReach(target) : undefined,
    unfinished,
    order: order === "desc" ? order : "asc",
    count,
    range: { from: firstIdAt(since), to: firstIdAt(until) },
  };
}

/** It stops once it has more than `wanted` ids. */
async function withPayload(
  db: Queryable,
  { ids, next }: ScanPage,
  fits: PayloadFilter,
  wanted: number,
): Promise<ScanPage> {
  const rows = ids.map((id) => ({ id, payload: null as string | null }));
  const loaded = await loadPayloads(db, rows);
  const found: string[] = [];
  for (let at = 0; at < loaded; at += PAYLOADS_AT_ONCE) {
    found.push(...(await fits(rows.slice(at, at + PAYLOADS_AT_ONCE))));
    if (found.length > wanted) return { ids: found.slice(0, wanted + 1), next: found[wanted] };
  }
  return { ids: found, next: loaded < ids.length ? ids[loaded - 1] : next };
}

async function fullViews(
  db: Queryable,
  ids: string[],
): Promise<{ decisions: DecisionView[]; isCut: boolean }> {
  const histories = await historiesOf(db, ids);
  const rows = histories.flatMap(({ decision, outcome }) => (outcome ? [decision, outcome] : [decision]));
  const left = new Set(rows.slice(await loadPayloads(db, rows)));
  const whole = histories.filter(({ decision, outcome }) => !left.has(outcome ?? decision));
  return { decisions: whole.map(decisionView), isCut: left.size > 0 };
}
