import { z } from "zod";
import { stringify } from "../../json/raw.js";
import type { Database } from "../../store/database.js";
import { spanOf } from "../days.js";
import { columnConditions, filtersSchema, spanConditions } from "../search/filters.js";
import { searchDecisions } from "../search/search.js";
import type { Scope } from "../stored.js";
import { readRecord } from "./chains.js";
import { CSV_HEADINGS, csvLines } from "./csv.js";
import { jsonLines, lineOf } from "./lines.js";
import { ocsfEvent } from "./ocsf.js";

const PAGE_ROWS = 500;

export const exportSchema = filtersSchema
  .extend({ format: z.enum(["jsonl", "csv", "ocsf"]).default("jsonl"), payloads: z.stringbool().optional() })
  .refine(
    ({ format, argument, target, unfinished }) => format !== "jsonl" || !(argument ?? target ?? unfinished),
    "`target`, `argument` and `unfinished` choose among decisions, so they need the format csv or ocsf",
  )
  .refine(
    ({ format, payloads }) => format === "ocsf" || payloads === undefined,
    "`payloads` needs the format ocsf",
  );

/** The text of an export, in pieces of a bounded size. */
export async function* exportRecord(
  db: Database,
  scope: Scope,
  { format, payloads = false, ...filters }: z.infer<typeof exportSchema>,
  now: number,
): AsyncGenerator<string, void> {
  if (format === "jsonl") {
    const wanted = [...columnConditions(scope, filters), ...spanConditions(filters, now)];
    for await (const rows of readRecord(db, spanOf(filters, now), scope, wanted))
      yield jsonLines(rows.map((row) => lineOf(row, scope)));
    return;
  }
  const search = {
    ...filters,
    order: "asc",
    limit: PAGE_ROWS,
    brief: format === "ocsf" && !payloads,
  } as const;
  let cursor: string | undefined;
  do {
    const { decisions, next } = await searchDecisions(db, scope, { ...search, cursor }, now);
    yield format === "csv"
      ? (cursor ? "" : CSV_HEADINGS) + csvLines(decisions)
      : decisions.map((decision) => `${stringify(ocsfEvent(decision, payloads))}\n`).join("");
    cursor = next;
  } while (cursor);
}
