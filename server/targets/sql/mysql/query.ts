// Finds the tables and functions of a query. A table can follow only a few reserved words, so clauses and lists of
// tables are parsed strictly, and an expression is only checked to hold none of those words outside a subquery.
import { type Cursor, cursorOver, keywordOf } from "./cursor.js";
import { refuseAt, type Token } from "./lexer.js";
import { isCte, noteCall, noteColumn, partsOf, type Survey, tableName } from "./survey.js";
import * as words from "./words.js";

type Stop = (cursor: Cursor) => boolean;

const seesAny = (cursor: Cursor, keywords: ReadonlySet<string>) => keywords.has(keywordOf(cursor.peek()));
const endsQuery: Stop = (cursor) => !cursor.peek() || cursor.sees("ON", "DUPLICATE", "KEY", "UPDATE");
const endsSelect: Stop = (cursor) => endsQuery(cursor) || seesAny(cursor, words.SET_OPERATORS);

/** WINDOW is not reserved in MariaDB, so it starts a clause only as in `WINDOW w AS`. */
const endsTables: Stop = (cursor) =>
  endsSelect(cursor) ||
  (seesAny(cursor, words.CLAUSES) && keywordOf(cursor.peek(-1)) !== "WITHIN") ||
  (cursor.sees("WINDOW") && keywordOf(cursor.peek(2)) === "AS");

/** LEFT and RIGHT are also functions. */
const endsCondition: Stop = (cursor) =>
  endsTables(cursor) ||
  [",", "JOIN", "STRAIGHT_JOIN", "ON", "USING"].some((keyword) => cursor.sees(keyword)) ||
  (seesAny(cursor, words.JOIN_TYPES) && cursor.peek(1)?.kind !== "group");

export function readQuery(cursor: Cursor, outer: Survey): void {
  const survey = cursor.take("WITH") ? readWith(cursor, outer) : outer;
  readSelect(cursor, survey);
  while (!endsQuery(cursor)) {
    cursor.next();
    cursor.skipAny(words.SET_QUANTIFIERS);
    readSelect(cursor, survey);
  }
}

function readSubquery(inside: Cursor, survey: Survey): void {
  survey.columns.inScope(() => readEnclosed(inside, survey));
}

function readEnclosed(inside: Cursor, survey: Survey): void {
  readQuery(inside, survey);
  if (inside.peek()) inside.expected("a closing parenthesis");
}

function isSubquery(token: Token | undefined): boolean {
  if (token?.kind !== "group") return false;
  const [first, second] = token.tokens;
  if (first?.kind === "group") return words.SET_OPERATORS.has(keywordOf(second));
  return ["SELECT", "WITH"].includes(keywordOf(first));
}

/**
 * Returns the survey with the CTEs in scope. A definition may use those before it in its own WITH, and itself if
 * recursive. Servers disagree on whether it sees any others, or a table of that name.
 */
function readWith(cursor: Cursor, outer: Survey): Survey {
  const recursive = cursor.take("RECURSIVE");
  const definitions: [name: string, body: Cursor][] = [];
  do {
    const name = takeAlias(cursor) ?? cursor.expected("a name");
    takeNames(cursor, outer);
    definitions.push([
      name,
      (cursor.take("AS") && cursor.takeGroup()) || cursor.expected("AS and a subquery"),
    ]);
  } while (cursor.take(","));

  const defined = new Set<string>();
  const later = new Set(recursive ? definitions.map(([name]) => name) : []);
  const inner = { ...outer, ctes: [defined], unclearCtes: [...outer.unclearCtes, ...outer.ctes, later] };
  for (const [name, body] of definitions) {
    if (recursive) defined.add(name);
    readSubquery(body, inner);
    defined.add(name);
  }
  return { ...outer, ctes: [...outer.ctes, defined] };
}

function readSelect(cursor: Cursor, survey: Survey): void {
  const inside = cursor.takeGroup();
  // An ORDER BY after the parentheses can still use the tables within them.
  if (inside) readEnclosed(inside, survey);
  else {
    if (!cursor.take("SELECT")) cursor.expected("SELECT");
    cursor.skipAny(words.SELECT_OPTIONS);
    readExpressions(cursor, survey, () => endsSelect(cursor) || cursor.sees("FROM"));
    if (cursor.take("FROM") && !cursor.take("DUAL")) readTables(cursor, survey);
  }
  readClauses(cursor, survey);
}

/** All that follows the tables: WHERE, SET, ORDER BY and so on. */
export function readClauses(cursor: Cursor, survey: Survey): void {
  if (!endsTables(cursor)) cursor.expected("a join, or a clause such as WHERE");
  readExpressions(cursor, survey, endsSelect);
}

/** Returns the tables that are listed directly, and not within a subquery. */
export function readTables(cursor: Cursor, survey: Survey): string[] {
  const tables: string[][] = [];
  do {
    tables.push(readTable(cursor, survey));
    while (takeJoin(cursor, survey)) {
      tables.push(readTable(cursor, survey));
      readJoinConditions(cursor, survey);
    }
  } while (cursor.take(","));
  return tables.flat();
}

function readJoinConditions(cursor: Cursor, survey: Survey): void {
  while (!endsQuery(cursor)) {
    if (cursor.take("ON")) readExpressions(cursor, survey, endsCondition);
    else if (!cursor.take("USING")) return;
    else if (!takeNames(cursor, survey)) cursor.expected("a list of columns");
  }
}

function takeJoin(cursor: Cursor, { columns }: Survey): boolean {
  const typed = seesAny(cursor, words.JOIN_TYPES);
  while (seesAny(cursor, words.JOIN_TYPES)) if (keywordOf(cursor.next()) === "NATURAL") columns.use("*");
  return cursor.take("JOIN") || cursor.take("STRAIGHT_JOIN") || (typed && cursor.expected("JOIN"));
}

function readTable(cursor: Cursor, survey: Survey): string[] {
  const tables = readSource(cursor, survey);
  const alias = cursor.take("AS") || !endsTables(cursor) ? takeAlias(cursor) : undefined;
  if (alias) for (const table of tables) survey.columns.addTable(table, alias);
  if (tables.length === 0) takeNames(cursor, survey);
  while (seesAny(cursor, words.INDEX_HINTS)) skipIndexHint(cursor, survey);
  return tables;
}

function readSource(cursor: Cursor, survey: Survey): string[] {
  if (cursor.sees("JSON_TABLE") && cursor.peek(1)?.kind === "group") {
    cursor.next();
    readExpressions(cursor.takeGroup()!, survey);
    return [];
  }
  if (cursor.take("LATERAL") || isSubquery(cursor.peek())) {
    readSubquery(cursor.takeGroup() ?? cursor.expected("a subquery"), survey);
    return [];
  }
  const inside = cursor.takeGroup();
  if (inside) {
    const tables = readTables(inside, survey);
    return inside.peek() ? inside.expected("a join or a closing parenthesis") : tables;
  }
  if (!isCte(cursor.peek(), survey)) return [takeTable(cursor, survey)];
  cursor.next();
  return [];
}

export function takeTable(cursor: Cursor, survey: Survey): string {
  const table = tableName(cursor.peek(), survey) ?? cursor.expected("a table's name, bare or in backticks");
  cursor.next();
  survey.tables.add(table);
  survey.columns.addTable(table, table.split(".")[1]!);
  return table;
}

function takeAlias(cursor: Cursor): string | undefined {
  const parts = partsOf(cursor.peek());
  if (parts.length !== 1) return undefined;
  cursor.next();
  return parts[0];
}

/** Moves past a list of columns or indexes in parentheses, if one comes next. Each counts as a column. */
export function takeNames(cursor: Cursor, { columns }: Survey): boolean {
  const token = cursor.peek();
  const isListed = (item: Token) => keywordOf(item) === "," || partsOf(item).length > 0;
  if (token?.kind !== "group" || !token.tokens.every(isListed)) return false;
  for (const item of token.tokens) columns.use(...partsOf(item));
  return cursor.takeGroup() !== undefined;
}

function skipIndexHint(cursor: Cursor, survey: Survey): void {
  cursor.next();
  if (!cursor.take("INDEX") && !cursor.take("KEY")) cursor.expected("INDEX");
  if (!cursor.take("FOR", "JOIN") && !cursor.take("FOR", "ORDER", "BY")) cursor.take("FOR", "GROUP", "BY");
  if (!takeNames(cursor, survey)) cursor.expected("a list of indexes");
}

/** Reads up to `stop` or the end. `within` is the word before the enclosing parentheses. */
export function readExpressions(cursor: Cursor, survey: Survey, stop?: Stop, within = ""): void {
  while (cursor.peek() && !stop?.(cursor)) {
    const token = cursor.peek()!;
    noteColumn(cursor, survey);
    if (token.kind !== "group") checkWord(cursor, survey, within);
    else if (isSubquery(token)) readSubquery(cursorOver(token.tokens, token.at), survey);
    else {
      noteCall(cursor, survey);
      readExpressions(cursorOver(token.tokens, token.at), survey, undefined, keywordOf(cursor.peek(-1)));
    }
    cursor.next();
  }
}

function checkWord(cursor: Cursor, { effects }: Survey, within: string): void {
  const token = cursor.peek()!;
  const keyword = keywordOf(token);
  if (keyword === "FROM" && words.TAKING_FROM.has(within)) return;
  if (words.NOT_IN_EXPRESSIONS.has(keyword))
    refuseAt(token.at, `has ${keyword} within an expression or a clause`);
  // A sequence is a table. In Oracle mode, MariaDB reads `s.nextval` as NEXT VALUE FOR s.
  const isOracleSequence = token.kind === "name" && /.\.(?:next|curr)val$/is.test(token.parts.join("."));
  if (cursor.sees("VALUE", "FOR") || isOracleSequence) refuseAt(token.at, "uses a sequence");
  if (cursor.sees("FOR", "SYSTEM_TIME") || cursor.sees("FOR", "PORTION")) refuseAt(token.at, "uses a period");
  if (keyword === "INTO") effects.add("other");
  if (keyword === "LOCK" || cursor.sees("FOR", "UPDATE") || cursor.sees("FOR", "SHARE")) effects.add("write");
}
