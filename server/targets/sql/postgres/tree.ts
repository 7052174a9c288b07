// Reads PostgreSQL's parse tree. Every member of every node is visited, so new syntax can't hide a table.
import type { CommonTableExpr, Node, RangeFunction, RangeVar, WithClause } from "libpg-query";
import { namesIn, noteColumns } from "./columns.js";
import { EVERYDAY_FUNCTIONS } from "./functions.js";
import { factsOf, quoted, type SqlFacts, type Uses } from "../facts.js";
import { InvalidTarget } from "../../target.js";

const ROW_CHANGES = new Set(["InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt"]);
const QUERIES = new Set(["SelectStmt", "ExplainStmt"]);
/** What the listed set-returning functions call their columns. */
const FUNCTION_COLUMNS = ["key", "value", "ordinality"];
/** Their one column takes the name of their alias. Not so `jsonb_array_elements_text`, whose column is `value`. */
const NAMED_BY_ALIAS = new Set(
  "generate_series generate_subscripts regexp_matches regexp_split_to_table string_to_table unnest".split(
    " ",
  ),
);

interface Survey extends Uses {
  defaultSchema: string;
  /** For each name, how many enclosing WITH clauses define it. */
  ctes: Map<string, number>;
  /** Functions in FROM, by alias, with the columns that each is known to have. */
  functionRows: Map<string, Set<string>>;
  qualifiedColumns: string[][];
}

export function describeStatement(statement: Node, defaultSchema: string, uses: Uses): SqlFacts {
  const survey: Survey = {
    ...uses,
    defaultSchema,
    ctes: new Map(),
    functionRows: new Map(),
    qualifiedColumns: [],
  };
  visit(statement, survey);
  noteCallsAsColumns(survey);
  return factsOf(survey, EVERYDAY_FUNCTIONS);
}

function visit(node: unknown, survey: Survey, kind = ""): void {
  if (typeof node !== "object" || node === null) return;
  if (Array.isArray(node)) {
    for (const item of node) visit(item, survey);
    return;
  }
  const members = node as Record<string, unknown>;
  const defined = members.withClause ? enterWith(members.withClause, survey) : [];
  const changed = ROW_CHANGES.has(kind) && (members.relation as RangeVar);
  const visitMembers = () => {
    // The table that a statement changes is never a CTE, whatever its name. Its rows have three more names.
    if (changed) survey.written.add(addTable(changed, survey, "old", "new", "excluded"));
    for (const key in members)
      if (typeof members[key] === "object" && note(key, members[key], survey))
        visit(members[key], survey, key);
    noteColumns(kind, members, survey);
  };
  if (members.fromClause || changed) survey.columns.inScope(visitMembers);
  else visitMembers();
  for (const name of defined) survey.ctes.set(name, survey.ctes.get(name)! - 1);
}

/** A plain CTE is seen only by those after it. Under RECURSIVE, all see all. */
function enterWith({ ctes = [], recursive }: WithClause, survey: Survey): string[] {
  const all = ctes.map((cte) => (cte as { CommonTableExpr: CommonTableExpr }).CommonTableExpr);
  const define = ({ ctename }: CommonTableExpr) =>
    survey.ctes.set(ctename!, (survey.ctes.get(ctename!) ?? 0) + 1);
  if (recursive) all.forEach(define);
  for (const cte of all) {
    visit(cte, survey);
    if (!recursive) define(cte);
  }
  return all.map((cte) => cte.ctename!);
}

/** Records what one member says, and tells whether to look inside it. */
function note(key: string, member: unknown, survey: Survey): boolean {
  switch (key) {
    case "withClause":
      return false;
    case "lockingClause":
      // FOR UPDATE OF names aliases, not tables.
      survey.effects.add("write");
      return false;
    case "intoClause":
      survey.effects.add("other");
      return false;
    case "RangeVar": {
      const { schemaname, relname } = member as RangeVar;
      if (schemaname || !survey.ctes.get(relname!)) addTable(member as RangeVar, survey);
      return false;
    }
    case "funcname":
    case "method":
      survey.functions.add(functionName(namesIn(member)));
      return false;
    case "name":
    case "operName":
    case "useOp": {
      // An operator from another schema is that schema's function.
      const operator = namesIn(member);
      if (operator.length > 1 && operator[0] !== "pg_catalog") survey.functions.add(functionName(operator));
      return true;
    }
    case "A_Indirection":
      // `(x).f` is another way to write `f(x)`.
      for (const name of namesIn((member as { indirection: unknown }).indirection))
        if (!FUNCTION_COLUMNS.includes(name)) survey.functions.add(name);
      return true;
    case "fields":
      survey.qualifiedColumns.push(namesIn(member));
      return false;
    case "RangeFunction":
      noteFunctionRow(member as RangeFunction, survey);
      return true;
  }
  if (/^[A-Z].*Stmt$/.test(key) && !QUERIES.has(key) && !ROW_CHANGES.has(key)) survey.effects.add("other");
  return true;
}

function addTable(range: RangeVar, survey: Survey, ...otherNames: string[]): string {
  const table = tableName(range, survey);
  const alias = quoted(range.alias?.aliasname ?? range.relname!);
  survey.tables.add(table);
  survey.columns.addTable(table, alias, ...otherNames);
  if (range.alias?.colnames) survey.columns.use(alias, "*");
  return table;
}

function noteFunctionRow({ alias, coldeflist = [], functions = [] }: RangeFunction, survey: Survey): void {
  const call = (functions[0] as { List: { items: { FuncCall?: { funcname: Node[] } }[] } }).List.items[0]!;
  // Special syntax, such as CAST in FROM, takes a name that only the database can work out.
  const called = namesIn(call.FuncCall?.funcname);
  const name = alias?.aliasname === undefined ? called.at(-1) : quoted(alias.aliasname);
  if (name === undefined) throw new InvalidTarget("needs an alias for each expression in FROM");
  const declared = coldeflist.map(
    (column) => (column as { ColumnDef: { colname: string } }).ColumnDef.colname,
  );
  const columns = [...FUNCTION_COLUMNS, ...namesIn(alias?.colnames), ...declared];
  if (!alias?.colnames && NAMED_BY_ALIAS.has(functionName(called))) columns.push(name);
  // Where an alias is used twice, only what both have is surely a column.
  const earlier = survey.functionRows.get(name);
  survey.functionRows.set(name, new Set(columns.filter((column) => !earlier || earlier.has(column))));
}

/** With `FROM unnest(…) t`, PostgreSQL reads `t.f` as `f(t)` when there is no such column. */
function noteCallsAsColumns(survey: Survey): void {
  for (const [alias, column] of survey.qualifiedColumns) {
    if (column !== undefined && survey.functionRows.get(alias!)?.has(column) === false) {
      survey.functions.add(column);
    }
  }
}

function functionName(parts: string[]): string {
  return (parts.length === 2 && parts[0] === "pg_catalog" ? parts.slice(1) : parts).join(".");
}

function tableName({ catalogname, schemaname, relname }: RangeVar, { defaultSchema }: Survey): string {
  if (catalogname) throw new InvalidTarget("must name tables without their database");
  // PostgreSQL searches its own catalog ahead of every schema.
  const schema = schemaname ?? (relname!.startsWith("pg_") ? "pg_catalog" : defaultSchema);
  return `${quoted(schema)}.${quoted(relname!)}`;
}
