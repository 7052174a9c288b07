// Counts of decisions over time. The rows that are read are bounded, however many there are.
import type { Database, Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { DAY_MS } from "../time/duration.js";
import { columnText } from "./row.js";
import { readAs, type Scope } from "./stored.js";

const MINUTE_MS = 60_000;

export const WINDOWS = {
  "1h": { buckets: 60, stepMs: MINUTE_MS },
  "24h": { buckets: 48, stepMs: 30 * MINUTE_MS },
  "7d": { buckets: 56, stepMs: DAY_MS / 8 },
  "30d": { buckets: 60, stepMs: DAY_MS / 2 },
};

export type Window = keyof typeof WINDOWS;

const ROWS_PER_ROUND = 60_000;
const SLICES = 100;
const THINNING = 8;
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

interface Counts {
  groups: Group[];
  estimated: boolean;
}

export interface Split {
  allowed: number;
  denied: number;
}

export interface Overview {
  stepMs: number;
  estimated: Record<keyof Split, boolean>;
  buckets: (Split & { time: string })[];
  kinds: (Split & Pick<Group, "kind">)[];
  deniedTools: Pick<Group, "server" | "tool" | "count">[];
  deniedReasons: Pick<Group, "reason" | "count">[];
}

interface CountQuery {
  scope: Scope;
  /** Each bucket's first millisecond. */
  starts: number[];
  stepMs: number;
  deniesOnly: boolean;
}

export async function overview(db: Database, scope: Scope, window: Window, now: number): Promise<Overview> {
  const { buckets, stepMs } = WINDOWS[window];
  const starts = Array.from(
    { length: buckets },
    (_, n) => (Math.floor(now / stepMs) + n + 1 - buckets) * stepMs,
  );
  // Denies have an index of their own, so that a few among millions of allows are still counted exactly.
  const [all, denies] = await readAs(withIndexScans(db), scope, async (reader) => [
    await countGroups(reader, { scope, starts, stepMs, deniesOnly: false }),
    await countGroups(reader, { scope, starts, stepMs, deniesOnly: true }),
  ]);
  const groups = [...all.groups.filter(({ allow }) => allow), ...denies.groups];
  return {
    stepMs,
    estimated: { allowed: all.estimated, denied: denies.estimated },
    buckets: starts.map((start) => ({
      time: isoTime(start),
      ...split(groups.filter(({ bucket }) => bucket === start)),
    })),
    kinds: ["read", "write", "destructive", null].map((kind) => ({
      kind,
      ...split(groups.filter((group) => group.kind === kind)),
    })),
    deniedTools: top(denies.groups, ({ server, tool }) => ({ server, tool })),
    deniedReasons: top(denies.groups, ({ reason }) => ({ reason })),
  };
}

/** Forces index scans. The planner misjudges these narrow ranges: it would sort whole ones, and JIT for seconds. */
function withIndexScans(db: Database): Database {
  const transaction: Database["transaction"] = (work) =>
    db.transaction(async (tx) => {
      await tx.script("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off");
      return work(tx);
    });
  return { transaction, query: (sql, values) => transaction((tx) => tx.query(sql, values)) };
}

/**
 * Counts in rounds that share a row budget among the unfinished buckets. A bucket within its share is done. The
 * others are read again, with at least twice the share or, failing that, by sampling thinner time slices.
 */
async function countGroups(db: Queryable, query: CountQuery): Promise<Counts> {
  const best = new Map<number, Group[]>();
  const sliceMs = query.stepMs / SLICES;
  let open = query.starts;
  let widthMs = sliceMs;
  for (;;) {
    const share = Math.floor(ROWS_PER_ROUND / open.length);
    const read = await readSlices(db, { ...query, starts: open }, widthMs, share + 1);
    const overfull = open.filter((start) => {
      const groups = read.filter(({ bucket }) => bucket === start);
      const scaled = groups.map((group) => ({ ...group, count: (group.count * sliceMs) / widthMs }));
      // Thin slices can miss a burst that an earlier round ran into.
      if (total(scaled) > total(best.get(start) ?? [])) best.set(start, scaled);
      return total(groups) > share;
    });
    if (overfull.length === 0 || widthMs === 1)
      return { groups: [...best.values()].flat(), estimated: widthMs < sliceMs };
    if (overfull.length > open.length / 2) widthMs = Math.ceil(widthMs / THINNING);
    open = overfull;
  }
}

function readSlices(db: Queryable, query: CountQuery, widthMs: number, limit: number): Promise<Group[]> {
  const { scope, starts, stepMs, deniesOnly } = query;
  const whole = widthMs === stepMs / SLICES;
  const values: unknown[] = [starts, whole ? [0] : sliceOffsets(stepMs, widthMs), whole ? stepMs : widthMs];
  const conditions = [deniesOnly ? "r.type = 'decision' AND NOT r.allow" : "r.type = 'decision'"];
  for (const column of ["tenant", "server"] as const) {
    if (scope[column] !== undefined)
      conditions.push(`r.${column} = $${values.push(columnText(scope[column]))}`);
  }
  const columns = deniesOnly ? "allow, kind, server, tool, reason" : "allow, kind";
  const firstIdAt = (ms: string): string => `rpad(lpad(to_hex(${ms}), 12, '0'), 32, '0')::uuid`;
  return db.query(
    `SELECT bucket, ${columns}, count(*) FROM unnest($1::bigint[]) bucket, LATERAL (
       SELECT slice.* FROM unnest($2::bigint[]) delay, LATERAL (
         SELECT ${columns} FROM octroi.records r WHERE ${conditions.join(" AND ")}
           AND r.id >= ${firstIdAt("bucket + delay")} AND r.id < ${firstIdAt("bucket + delay + $3::bigint")}
         ORDER BY r.id LIMIT ${limit}
       ) slice LIMIT ${limit}
     ) sample GROUP BY bucket, ${columns}`,
    values,
  );
}

/** One slice in each hundredth of a bucket. Golden-ratio offsets avoid lining up with periodic traffic. */
function sliceOffsets(stepMs: number, widthMs: number): number[] {
  const sliceMs = stepMs / SLICES;
  return Array.from(
    { length: SLICES },
    (_, n) => n * sliceMs + Math.floor(((n * 0.618034) % 1) * (sliceMs - widthMs)),
  );
}

function total(groups: Group[]): number {
  return Math.round(groups.reduce((sum, { count }) => sum + count, 0));
}

function split(groups: Group[]): { allowed: number; denied: number } {
  return {
    allowed: total(groups.filter(({ allow }) => allow)),
    denied: total(groups.filter(({ allow }) => !allow)),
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
    .map(([name, count]) => ({ ...(JSON.parse(name) as Name), count: Math.round(count) }));
}
