// The nodes of PostgreSQL's parse tree that use a column.
import type { ColumnRef, InsertStmt, JoinExpr, MergeWhenClause, Node, ResTarget } from "libpg-query";
import { quoted, type Uses } from "../facts.js";

/** The functions that take any row. Where `u` has no column `f`, PostgreSQL reads `u.f` as `f(u)`. */
const ROW_FUNCTIONS = new Set(
  `any_out any_value anycompatible_out anycompatiblenonarray_out anyelement_out anynonarray_out array_agg concat count
  hash_record hstore json_agg json_agg_strict json_build_array json_build_object jsonb_agg jsonb_agg_strict
  jsonb_build_array jsonb_build_object max min num_nonnulls num_nulls pg_collation_for pg_column_compression
  pg_column_size pg_column_toast_chunk_id pg_typeof quote_literal quote_nullable record_out record_send row_to_json
  to_json to_jsonb`.split(/\s+/),
);

/** Call it after the node's members have been read, so that a join's tables are in scope. */
export function noteColumns(kind: string, node: object, { columns }: Uses): void {
  if (kind === "ColumnRef") {
    const parts = (node as ColumnRef).fields!.map((field) => namesIn([field])[0] ?? "*");
    columns.use(...parts);
    // A bare name may be a table's, and then means its whole row.
    if (parts.length === 1) columns.use(parts[0]!, "*");
    else if (ROW_FUNCTIONS.has(parts.at(-1)!)) columns.use(parts.at(-2)!, "*");
  } else if (kind === "JoinExpr") {
    const { alias, isNatural, usingClause } = node as JoinExpr;
    if (isNatural || alias?.colnames) columns.use("*");
    if (alias) columns.addAlias(quoted(alias.aliasname!));
    for (const name of namesIn(usingClause)) columns.use(name);
  } else if (["InsertStmt", "UpdateStmt", "MergeWhenClause", "onConflictClause"].includes(kind)) {
    const { cols, targetList = cols, commandType } = node as InsertStmt & MergeWhenClause;
    if (!targetList && (kind === "InsertStmt" || commandType === "CMD_INSERT")) columns.use("new", "*");
    for (const set of targetList ?? []) columns.use("new", (set as { ResTarget: ResTarget }).ResTarget.name!);
  } else if (kind === "IndexElem") columns.use((node as { name?: string }).name ?? "");
  else if (kind === "ReturningOption") columns.addAlias(quoted((node as { value: string }).value));
  // Only the database knows the columns of ON CONFLICT ON CONSTRAINT.
  else if (kind === "infer" && "conname" in node) columns.use("new", "*");
}

export function namesIn(list: unknown): string[] {
  if (!Array.isArray(list)) return [];
  return (list as Node[]).flatMap((item) => ("String" in item ? [quoted(item.String.sval ?? "")] : []));
}
