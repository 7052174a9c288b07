import { z } from "zod";
import { firstIdAt, timeOfId } from "../audit/id.js";
import { columnText, type Facets } from "../audit/row.js";
import { pagingShape } from "../audit/search/filters.js";
import {
  COLUMNS_WITHOUT_PAYLOAD,
  isBound,
  pageReader,
  type Scope,
  storedFacets,
  type StoredRow,
} from "../audit/stored.js";
import { listReplicas } from "../control/replica.js";
import { ALL_TIME, readWindows, windowsOf } from "../audit/windows.js";
import { wantedRevisions } from "../control/revisions.js";
import type { Database, Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import { type Disagreement, EMPTY_TALLY, type Tally } from "./shadow.js";

export const shadowQuerySchema = z.strictObject({ revision: z.string().optional(), ...pagingShape });

export interface ShadowReport {
  revision: string | null;
  /** The revision that it is compared with. Absent in the report on an earlier shadow, which covers all comparisons. */
  active?: string | null;
  /** How many live replicas compare no calls, because they have not loaded it. */
  missingOn?: number;
  /** Totals cover every tenant and server, so a bound reader gets none. */
  counts?: Tally;
  disagreements: (Disagreement & Facets & { decisionId: string; time: string })[];
  next?: string;
}

/** How a revision fared as the shadow; by default, the one that is the shadow now. Newest first. */
export async function shadowReport(
  db: Database,
  scope: Scope,
  query: z.infer<typeof shadowQuerySchema>,
): Promise<ShadowReport> {
  const wanted = await wantedRevisions(db);
  const revision = columnText(query.revision) ?? wanted.shadow;
  const isCurrent = query.revision === undefined && revision !== null;
  const active = isCurrent ? wanted.active : undefined;
  const replicas = isCurrent ? await listReplicas(db) : undefined;
  const rows = await readWindows(
    await windowsOf(db, ALL_TIME, "desc"),
    (window) =>
      pageReader(db, scope).query<StoredRow>(
        `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r
       WHERE r.type = 'shadow' AND r.revision = $1 AND r.decision IS NOT NULL
         AND ${window} AND ($2::uuid IS NULL OR r.id < $2) AND ($3::text IS NULL OR r.body::json #>> '{active,revision}' = $3)
       ORDER BY r.id DESC LIMIT ${query.limit + 1}`,
        [revision, query.cursor, active],
      ),
    query.limit + 1,
  );
  const page = rows.slice(0, query.limit);
  return {
    revision,
    active,
    missingOn: replicas?.filter(({ shadow }) => shadow !== revision).length,
    counts: isBound(scope) ? undefined : await totals(db, revision, active),
    disagreements: page.map((row) => ({
      decisionId: row.decision!,
      time: isoTime(timeOfId(row.decision!)),
      ...storedFacets(row),
      ...(JSON.parse(row.body) as Disagreement),
    })),
    next: rows.length > page.length ? page.at(-1)!.id : undefined,
  };
}

/** A stored count may not name the active revision. Its time must then tell. */
async function totals(db: Queryable, revision: string | null, active?: string | null): Promise<Tally> {
  const tally: Tally = { ...EMPTY_TALLY };
  const names = Object.keys(tally) as (keyof Tally)[];
  const sums = names.map(
    (name) => `coalesce(sum((body::json ->> '${name}')::bigint), 0)::bigint AS "${name}"`,
  );
  const [latest] = await db.query<{ at: Date | null }>("SELECT max(made_at) AS at FROM octroi.activations");
  for (const window of await windowsOf(db, ALL_TIME)) {
    const [part] = await db.query<Tally>(
      `SELECT ${sums.join(", ")} FROM octroi.records
       WHERE type = 'shadow' AND revision = $1 AND decision IS NULL AND ${window}
         AND ($2::text IS NULL OR coalesce(body::json ->> 'active' = $2, id >= $3))`,
      [revision, active, firstIdAt(latest!.at?.getTime() ?? 0)],
    );
    for (const name of names) tally[name] += part![name];
  }
  return tally;
}
