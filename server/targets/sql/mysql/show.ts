// The SHOW statements that describe a schema. Each counts as a read of the table or view that tells the same.
import { type Cursor, keywordOf } from "./cursor.js";
import { refuseAt, type Token } from "./lexer.js";
import { readExpressions } from "./query.js";
import { partsOf, type Survey, tableName } from "./survey.js";

const OF_ONE_TABLE = ["COLUMNS", "FIELDS", "INDEX", "INDEXES", "KEYS"];
const VIEWS = { TABLES: "tables", "TABLE STATUS": "tables", DATABASES: "schemata", SCHEMAS: "schemata" };

export function readShow(cursor: Cursor, survey: Survey): void {
  cursor.take("FULL");
  const view = Object.entries(VIEWS).find(([words]) => cursor.take(...words.split(" ")))?.[1];
  const ofOneTable = OF_ONE_TABLE.includes(keywordOf(cursor.peek()));
  if (view) {
    takeDatabase(cursor);
    survey.tables.add(`information_schema.${view}`);
  } else if (ofOneTable || cursor.take("CREATE", "TABLE") || cursor.take("CREATE", "VIEW")) {
    if (ofOneTable && cursor.next() && !takeFrom(cursor)) cursor.expected("FROM");
    survey.tables.add(takeShownTable(cursor, survey));
  } else return void survey.effects.add("other");

  if (cursor.peek() && !cursor.sees("LIKE") && !cursor.sees("WHERE")) cursor.expected("LIKE or WHERE");
  for (let ahead = 0; cursor.peek(ahead); ahead++) refuseQuery(cursor.peek(ahead)!);
  readExpressions(cursor, survey);
}

/** A subquery in SHOW can crash MariaDB. */
function refuseQuery(token: Token): void {
  if (token.kind === "group") token.tokens.forEach(refuseQuery);
  else if (keywordOf(token) === "SELECT") refuseAt(token.at, "has a query within SHOW");
}

const takeFrom = (cursor: Cursor) => cursor.take("FROM") || cursor.take("IN");

function takeDatabase(cursor: Cursor): string | undefined {
  if (!takeFrom(cursor)) return undefined;
  if (partsOf(cursor.peek()).length !== 1) cursor.expected("a database's name");
  return partsOf(cursor.next())[0];
}

/** A database that is named after the table replaces one that is named before it. */
function takeShownTable(cursor: Cursor, survey: Survey): string {
  const token = cursor.peek();
  const table = tableName(token, survey) ?? cursor.expected("a table's name, bare or in backticks");
  cursor.next();
  const database = takeDatabase(cursor);
  if (database === undefined) return table;
  return tableName({ kind: "name", parts: [database, partsOf(token).at(-1)!], at: token!.at }, survey)!;
}
