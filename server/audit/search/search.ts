import { z } from "zod";
import type { Database, Queryable } from "../../store/database.js";
import { spanOf } from "../days.js";
import { historiesOf, withoutOutcome } from "../history.js";
import { firstIdAt, isId } from "../id.js";
import { isOnTarget, termsOfName } from "../index/targets.js";
import { loadPayloads } from "../payloads.js";
import { pageReader, type Scope } from "../stored.js";
import { type DecisionView, decisionView } from "../view.js";
import { hasArgument } from "./argument.js";
import { briefViews } from "./brief.js";
import { columnConditions, filtersSchema, hintFor, pagingShape } from "./filters.js";
import { scanPage, type ScanPage, type Walk } from "./scan.js";
import { mentionOf } from "./target.js";

export const searchSchema = filtersSchema.extend({
  ...pagingShape,
  order: z.enum(["desc", "asc"]).default("desc"),
  brief: z.stringbool().optional(),
});

export type Search = z.infer<typeof searchSchema>;

export interface Page {
  decisions: DecisionView[];
  next?: string;
  /** Why nothing can match, where that is likely a slip. */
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
  const { ids, next } = await findIds(db, scope, search, now);
  if (ids.length === 0) return { decisions: [], next, hint: hintFor(search, now) };
  if (search.brief) return { decisions: await briefViews(reader, await historiesOf(reader, ids)), next };
  const { decisions, isCut } = await fullViews(reader, ids);
  return { decisions, next: isCut ? decisions.at(-1)!.decisionId : next };
}

export async function findDecision(
  db: Database,
  scope: Scope,
  id: string,
): Promise<DecisionView | undefined> {
  return isId(id) ? (await fullViews(pageReader(db, scope), [id.toLowerCase()])).decisions[0] : undefined;
}

async function findIds(db: Database, scope: Scope, search: Search, now: number): Promise<ScanPage> {
  const { argument, target, unfinished, limit } = search;
  const deadline = performance.now() + SEARCH_MS;
  const [reader, whole] = [pageReader(db, scope), pageReader(db)];
  const walk = walkOf(scope, search, now);
  const fits = (payload: string): boolean =>
    (!target || isOnTarget(payload, target)) && (!argument || hasArgument(payload, argument));
  const ids: string[] = [];
  let next = search.cursor;
  do {
    // The walk's columns hold the reader's scope, and row security on each payload would be slow.
    let page = await scanPage(walk.mention ? whole : reader, whole, walk, next);
    if (unfinished) page.ids = await withoutOutcome(reader, page.ids);
    if (argument ?? target) page = await withPayload(whole, page, fits);
    ids.push(...page.ids);
    next = page.next;
  } while (next && ids.length <= limit && performance.now() < deadline);
  return ids.length > limit ? { ids: ids.slice(0, limit), next: ids[limit - 1] } : { ids, next };
}

function walkOf(scope: Scope, search: Search, now: number): Walk {
  const { argument, target, unfinished, order, limit } = search;
  const { since, until } = spanOf(search, now);
  const columns = columnConditions(scope, search);
  const terms = columns
    .filter(([comparison]) => comparison.endsWith(" ="))
    .map((condition) => condition.join(" "));
  if (target) terms.push(termsOfName(target).at(-1)!);
  const count = Math.max(limit + 1, argument || target || unfinished ? FILTER_BATCH_ROWS : 0);
  return {
    columns,
    mention: target ? mentionOf(target) : undefined,
    terms,
    unfinished,
    order,
    count,
    range: { from: firstIdAt(since), to: firstIdAt(until) },
  };
}

async function withPayload(
  db: Queryable,
  { ids, next }: ScanPage,
  fits: (payload: string) => boolean,
): Promise<ScanPage> {
  const rows = ids.map((id) => ({ id, payload: null as string | null }));
  const loaded = await loadPayloads(db, rows);
  return {
    ids: rows.filter(({ payload }) => payload !== null && fits(payload)).map(({ id }) => id),
    next: loaded < ids.length ? ids[loaded - 1] : next,
  };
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
