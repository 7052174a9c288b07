// Exact counts of decisions over time: the index's running totals, plus the rows that it has not reached.
import type { Database, Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../../clients/common/duration.js";
import { dayOf, inDay } from "./days.js";
import { firstIdAt } from "./id.js";
import { rowsOfPart, tailsQuery } from "./index/parts.js";
import { HALF_HOUR_MS, MINUTE_MS } from "./index/totals.js";
import { allOf, columnConditions } from "./search/filters.js";
import { type Effect, effectOfRow, pageReader, type Scope } from "./stored.js";

export const WINDOWS = {
  "1h": { buckets: 60, stepMs: MINUTE_MS },
  "24h": { buckets: 48, stepMs: 30 * MINUTE_MS },
  "7d": { buckets: 56, stepMs: DAY_MS / 8 },
  "30d": { buckets: 60, stepMs: DAY_MS / 2 },
};

export type Window = keyof typeof WINDOWS;

const TOP = 8;

/** A count of similar decisions in one time bucket. `kind` is null for unlisted tools. */
interface Group {
  bucket: number;
  allow: boolean;
  kind: string | null;
  server: string | null;
  tool: string | null;
  reason: string | null;
  count: number;
}

export interface Split {
  allowed: number;
  denied: number;
}

export interface Overview {
  stepMs: number;
  /** The window's start, which is also the first bucket's. That bucket and the last are shorter than a step. */
  since: string;
  buckets: (Split & { time: string })[];
  kinds: (Split & Pick<Group, "kind">)[];
  /** The calls that were put to the person at the keyboard. They count as neither allowed nor denied. */
  confirms: number;
  deniedTools: Pick<Group, "server" | "tool" | "count">[];
  deniedReasons: Pick<Group, "reason" | "count">[];
}

export async function overview(db: Database, scope: Scope, window: Window, now: number): Promise<Overview> {
  const { buckets, stepMs } = WINDOWS[window];
  const since = now - buckets * stepMs;
  const starts = Array.from({ length: buckets + 1 }, (_, n) => (Math.floor(since / stepMs) + n) * stepMs);
  const days: Group[][] = [];
  for (let day = dayOf(since); day <= now; day += DAY_MS)
    days.push(await countDay(pageReader(db), scope, day, since, stepMs));
  const groups = days.flat().filter(({ bucket }) => bucket <= now);
  const denies = withEffect(groups, "deny");
  return {
    stepMs,
    since: isoTime(since),
    buckets: starts.map((start) => ({
      time: isoTime(Math.max(start, since)),
      ...split(groups.filter(({ bucket }) => bucket === start)),
    })),
    kinds: ["read", "write", "destructive", null].map((kind) => ({
      kind,
      ...split(groups.filter((group) => group.kind === kind)),
    })),
    confirms: total(withEffect(groups, "confirm")),
    deniedTools: top(denies, ({ server, tool }) => ({ server, tool })),
    deniedReasons: top(denies, ({ reason }) => ({ reason })),
  };
}

const COUNTED = "r.tenant, r.server, r.kind, r.allow, r.tool, r.reason";
const TIME_OF_ID = "('x' || translate(left(r.id::text, 13), '-', ''))::bit(48)::bigint";

/** It is one statement, so that a row that is being indexed counts once. */
function countDay(db: Queryable, scope: Scope, day: number, since: number, stepMs: number): Promise<Group[]> {
  const end = day + DAY_MS;
  const firstWhole = (width: number): number => Math.max(Math.ceil(since / width) * width, day);
  const minutesFrom = firstWhole(MINUTE_MS);
  const halfHoursFrom = stepMs < HALF_HOUR_MS ? end : firstWhole(HALF_HOUR_MS);
  const totals = (width: number, from: number, to: number): string =>
    `SELECT start, ${COUNTED}, count FROM octroi.totals r WHERE width = ${width} AND start >= ${from} AND start < ${to}`;
  const values: unknown[] = [firstIdAt(since), firstIdAt(minutesFrom)];
  return db.query(
    `SELECT start / ${stepMs} * ${stepMs} AS bucket, allow, kind, CASE WHEN NOT allow THEN server END AS server,
       CASE WHEN NOT allow THEN tool END AS tool, CASE WHEN NOT allow THEN reason END AS reason, sum(count)::bigint AS count
     FROM (
       ${totals(MINUTE_MS, minutesFrom, halfHoursFrom)} UNION ALL ${totals(HALF_HOUR_MS, halfHoursFrom, end)}
       UNION ALL SELECT ${since}, ${COUNTED}, 1 FROM octroi.records r
         WHERE type = 'decision' AND ${inDay(day)} AND id >= $1 AND id < $2
       UNION ALL SELECT ${TIME_OF_ID}, ${COUNTED}, 1 FROM (${tailsQuery(day)}) part, LATERAL ${rowsOfPart(day)} r
         WHERE type = 'decision' AND id >= $2
     ) r WHERE ${allOf(columnConditions(scope, {}), values)} GROUP BY 1, 2, 3, 4, 5, 6`,
    values,
  );
}

function withEffect(groups: Group[], effect: Effect): Group[] {
  return groups.filter((group) => effectOfRow(group) === effect);
}

function total(groups: Group[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

function split(groups: Group[]): { allowed: number; denied: number } {
  return {
    allowed: total(withEffect(groups, "allow")),
    denied: total(withEffect(groups, "deny")),
  };
}

function top<Name>(groups: Group[], nameOf: (group: Group) => Name): (Name & { count: number })[] {
  const counts = new Map<string, number>();
  for (const group of groups) {
    const name = JSON.stringify(nameOf(group));
    counts.set(name, (counts.get(name) ?? 0) + group.count);
  }
  return [...counts]
    .sort(([nameA, a], [nameB, b]) => b - a || (nameA < nameB ? -1 : 1))
    .slice(0, TOP)
    .map(([name, count]) => ({ ...(JSON.parse(name) as Name), count }));
}
