// What either dialect finds in a statement.
import { z } from "zod";
import { SENSITIVITIES } from "../../call.js";
import type { Parsed } from "../target.js";
import { ColumnFinder } from "./columns.js";

const names = z.array(z.string());

export const facts = {
  /** `other` is anything but a query or a change of rows: DDL, COPY, SET, COMMIT and so on. */
  access: z.enum(["read", "write", "other"]),
  tables: names,
  written: names,
  functions: names,
  unlisted_functions: names,
  /** The classified columns that it could use, and its level without them. Both are absent if there are none. */
  columns: z.record(z.string(), z.enum(SENSITIVITIES)).optional(),
  tables_sensitivity: z.enum(SENSITIVITIES).optional(),
};
export type SqlFacts = Parsed<typeof facts>;

/** What a statement uses, as far as it has been read. */
export interface Uses extends Record<"tables" | "written" | "functions", Set<string>> {
  /** What it does besides reading. */
  effects: Set<"write" | "other">;
  columns: ColumnFinder;
}

export function noUses(columns = new ColumnFinder()): Uses {
  return { tables: new Set(), written: new Set(), functions: new Set(), effects: new Set(), columns };
}

export function factsOf(
  { tables, written, functions, effects }: Uses,
  everyday: ReadonlySet<string>,
): SqlFacts {
  return {
    access: effects.has("other") ? "other" : effects.has("write") || written.size > 0 ? "write" : "read",
    tables: [...tables].sort(),
    written: [...written].sort(),
    functions: [...functions].sort(),
    unlisted_functions: [...functions].filter((name) => !everyday.has(name)).sort(),
  };
}

/** One part of a table's or function's name in the facts. Keeps the one name `"a.b"` apart from the two names `a.b`. */
export function quoted(name: string): string {
  return /[."]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
}
