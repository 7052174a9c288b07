import { z } from "zod";
import { isId, timeOfId } from "../audit/id.js";
import { columnText } from "../audit/row.js";
import {
  COLUMNS_WITHOUT_PAYLOAD,
  isBound,
  readAs,
  type Scope,
  storedFacets,
  type StoredRow,
} from "../audit/stored.js";
import { wantedRevisions } from "../control/revisions.js";
import type { Database, Queryable } from "../store/database.js";
import { isoTime } from "../time/clock.js";
import type { Disagreement, Tally } from "./shadow.js";

export const shadowQuerySchema = z.strictObject({
  revision: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().refine(isId, "expected the `next` of an earlier page").optional(),
});

export interface ShadowReport {
  revision: string | null;
  /** Totals cover every tenant and server, so a bound reader gets none. */
  counts?: Tally;
  disagreements: (Disagreement & {
    decisionId: string;
    time: string;
    subject?: string;
    server?: string;
    tool?: string;
  })[];
  next?: string;
}

/** How a revision fared as the shadow; by default, the one that is the shadow now. Newest first. */
export async function shadowReport(
  db: Database,
  scope: Scope,
  query: z.infer<typeof shadowQuerySchema>,
): Promise<ShadowReport> {
  const revision = columnText(query.revision) ?? (await wantedRevisions(db)).shadow;
  const rows = await readAs(db, scope, (reader) =>
    reader.query<StoredRow>(
      `SELECT ${COLUMNS_WITHOUT_PAYLOAD} FROM octroi.records r
       WHERE r.type = 'shadow' AND r.revision = $1 AND r.decision IS NOT NULL
         AND ($2::uuid IS NULL OR r.id < $2)
       ORDER BY r.id DESC LIMIT ${query.limit + 1}`,
      [revision, query.cursor],
    ),
  );
  const page = rows.slice(0, query.limit);
  return {
    revision,
    counts: isBound(scope) ? undefined : await totals(db, revision),
    disagreements: page.map((row) => ({
      decisionId: row.decision!,
      time: isoTime(timeOfId(row.decision!)),
      ...storedFacets(row),
      ...(JSON.parse(row.body) as Disagreement),
    })),
    next: rows.length > page.length ? page.at(-1)!.id : undefined,
  };
}

async function totals(db: Queryable, revision: string | null): Promise<Tally> {
  const sums = ["agreed", "newlyAllowed", "newlyDenied", "shed"].map(
    (name) => `coalesce(sum((body::json ->> '${name}')::bigint), 0)::bigint AS "${name}"`,
  );
  const [tally] = await db.query<Tally>(
    `SELECT ${sums.join(", ")} FROM octroi.records WHERE type = 'shadow' AND revision = $1 AND decision IS NULL`,
    [revision],
  );
  return tally!;
}
