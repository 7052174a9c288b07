// Reads a subset of MySQL and MariaDB. General parsers miss SQL that the servers run, such as that in `/*! … */`.
import { factsOf, noUses, type SqlFacts } from "../facts.js";
import { InvalidTarget } from "../../target.js";
import { type Cursor, cursorOver, keywordOf } from "./cursor.js";
import { tokenize } from "./lexer.js";
import { readClauses, readExpressions, readQuery, readTables, takeNames, takeTable } from "./query.js";
import { readShow } from "./show.js";
import { partsOf, type Survey } from "./survey.js";
import { EVERYDAY_FUNCTIONS, WRITE_OPTIONS } from "./words.js";

export function describeSql(text: string, defaultSchema: string, uses = noUses()): SqlFacts {
  if (text.includes("\0") || !text.isWellFormed()) throw new InvalidTarget("holds a NUL or broken Unicode");
  const tokens = tokenize(text);
  if (keywordOf(tokens.at(-1)) === ";") tokens.pop();
  if (tokens.length === 0 || tokens.some((token) => keywordOf(token) === ";")) {
    throw new InvalidTarget("must hold exactly one SQL statement");
  }
  const survey: Survey = { ...uses, defaultSchema, ctes: [], unclearCtes: [] };
  survey.columns.inScope(() => readStatement(cursorOver(tokens), survey));
  return factsOf(survey, EVERYDAY_FUNCTIONS);
}

const startsQuery = (cursor: Cursor) =>
  cursor.sees("SELECT") || cursor.sees("WITH") || cursor.peek()?.kind === "group";

function readStatement(cursor: Cursor, survey: Survey): void {
  const explains = cursor.take("EXPLAIN") || cursor.take("DESCRIBE") || cursor.take("DESC");
  if (explains) cursor.take("ANALYZE");
  if (explains && cursor.take("FORMAT", "=")) cursor.next();

  if (startsQuery(cursor)) readQuery(cursor, survey);
  else if (cursor.take("INSERT") || cursor.take("REPLACE")) readInsert(cursor, survey);
  else if (cursor.take("UPDATE")) readUpdate(cursor, survey);
  else if (cursor.take("DELETE")) readDelete(cursor, survey);
  else if (!explains && cursor.take("SHOW")) return readShow(cursor, survey);
  else if (explains && !cursor.peek(2)) readDescribe(cursor, survey);
  else return void survey.effects.add("other");

  if (cursor.peek()) cursor.expected("the end of the statement");
}

/** The table may be followed by a column's name, or a pattern for it. */
function readDescribe(cursor: Cursor, survey: Survey): void {
  takeTable(cursor, survey);
  if (cursor.peek()?.kind === "value" || partsOf(cursor.peek()).length === 1) cursor.next();
}

function readInsert(cursor: Cursor, survey: Survey): void {
  cursor.skipAny(WRITE_OPTIONS);
  cursor.take("INTO");
  const table = takeTable(cursor, survey);
  survey.written.add(table);
  // With no list of columns, it sets them all.
  if (!takeNames(cursor, survey) && !cursor.sees("SET")) survey.columns.use(...table.split("."), "*");
  if (startsQuery(cursor)) readQuery(cursor, survey);
  else if (cursor.take("VALUE")) readExpressions(cursor.takeGroup() ?? cursor.expected("a row"), survey);
  else if (!cursor.sees("VALUES") && !cursor.sees("SET")) cursor.expected("VALUES, SET or a query");
  // The rows, and any ON DUPLICATE KEY UPDATE, in which the query's CTEs are out of scope.
  readExpressions(cursor, survey);
}

/** Only the database knows whose column is set, so each table of a join counts as written. */
function readUpdate(cursor: Cursor, survey: Survey): void {
  cursor.skipAny(WRITE_OPTIONS);
  survey.effects.add("write");
  for (const table of readTables(cursor, survey)) survey.written.add(table);
  readClauses(cursor, survey);
}

function readDelete(cursor: Cursor, survey: Survey): void {
  // Options, and the tables to delete from, which must all appear again after FROM.
  while (!cursor.take("FROM")) {
    if (cursor.sees(",") || cursor.sees("IGNORE") || partsOf(cursor.peek()).length > 0) cursor.next();
    else cursor.expected("FROM");
  }
  readUpdate(cursor, survey);
}
