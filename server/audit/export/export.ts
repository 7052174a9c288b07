import { z } from "zod";
import type { Database } from "../../store/database.js";
import { spanOf } from "../days.js";
import { columnConditions, filtersSchema, spanConditions } from "../search/filters.js";
import type { Scope } from "../stored.js";
import { readRecord } from "./chains.js";
import { exportCsv } from "./csv.js";
import { jsonLines, lineOf } from "./lines.js";

export const exportSchema = filtersSchema
  .extend({ format: z.enum(["jsonl", "csv"]).default("jsonl") })
  .refine(
    ({ format, argument, target, unfinished }) => format === "csv" || !(argument ?? target ?? unfinished),
    "`target`, `argument` and `unfinished` choose among decisions, so they need the format csv",
  );

/** The text of an export, in pieces of a bounded size. */
export async function* exportRecord(
  db: Database,
  scope: Scope,
  { format, ...filters }: z.infer<typeof exportSchema>,
  now: number,
): AsyncGenerator<string, void> {
  if (format === "csv") return yield* exportCsv(db, scope, filters, now);
  const wanted = [...columnConditions(scope, filters), ...spanConditions(filters, now)];
  for await (const rows of readRecord(db, spanOf(filters, now), scope, wanted)) {
    yield jsonLines(rows.map((row) => lineOf(row, scope)));
  }
}
