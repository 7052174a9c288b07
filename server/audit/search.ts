import { z } from "zod";
import { KINDS } from "../call.js";
import type { Database } from "../store/database.js";
import { momentSchema } from "../time/moment.js";
import { historiesOf } from "./history.js";
import { firstIdAt, isId } from "./id.js";
import { columnText, FACETS } from "./row.js";
import { readAs, type Scope, STORED_COLUMNS, type StoredRow } from "./stored.js";
import { decisionView } from "./view.js";

const text = z.string().optional();

export const searchSchema = z.strictObject({
  subject: text,
  agent: text,
  tenant: text,
  server: text,
  tool: text,
  kind: z.enum(KINDS).optional(),
  session: text,
  allow: z.stringbool().optional(),
  reason: text,
  since: momentSchema.optional(),
  until: momentSchema.optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().refine(isId, "expected the `next` of an earlier page").optional(),
});

export type Search = z.infer<typeof searchSchema>;

export interface Page {
  decisions: object[];
  next?: string;
}

/** Newest first. */
export function searchDecisions(db: Database, scope: Scope, search: Search, now: number): Promise<Page> {
  const values: unknown[] = [];
  const conditions = ["r.type = 'decision'"];
  const where = (comparison: string, value: unknown): void => {
    if (value !== undefined) conditions.push(`r.${comparison} $${values.push(value)}`);
  };
  for (const column of [...FACETS, "reason"] as const) where(`${column} =`, columnText(search[column]));
  where("tenant =", columnText(scope.tenant));
  where("server =", columnText(scope.server));
  where("allow =", search.allow);
  where("id >=", search.since && firstIdAt(search.since(now)));
  where("id <", search.until && firstIdAt(search.until(now)));
  where("id <", search.cursor);

  return readAs(db, scope, async (reader) => {
    const rows = await reader.query<StoredRow>(
      `SELECT ${STORED_COLUMNS} FROM octroi.records r WHERE ${conditions.join(" AND ")}
       ORDER BY r.id DESC LIMIT ${search.limit + 1}`,
      values,
    );
    const page = rows.slice(0, search.limit);
    const decisions = (await historiesOf(reader, page)).map(decisionView);
    return { decisions, next: rows.length > page.length ? page.at(-1)!.id : undefined };
  });
}
