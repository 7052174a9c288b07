// What Octroi says of a statement, against what MariaDB does with it. For a longer search, set OCTROI_TEST_SEED and
// OCTROI_TEST_RUNS.
import fc from "fast-check";
import { describeSql } from "../../server/targets/sql/mysql/statement.js";
import * as words from "../../server/targets/sql/mysql/words.js";
import { InvalidTarget } from "../../server/targets/target.js";
import { startMariadb } from "../support/mariadb.js";
import { CATALOG_READS, COLUMNS, REFUSED, REPORTS, WRITES } from "./mysql-cases.js";

const seed = Number(process.env.OCTROI_TEST_SEED ?? 1);
const numRuns = Number(process.env.OCTROI_TEST_RUNS ?? 1500);

const TABLES = ["orders", "products", "salaries"];
const SQL_MODES = ["", "ANSI,NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL"];
/** The errors for want of a right on a database, a table, a column, the server or a routine. */
const DENIED = [1044, 1045, 1142, 1143, 1227, 1370];
const SYNTAX_ERROR = 1064;

const server = await startMariadb();
const root = await server.connect();
const users = new Map();

beforeAll(async () => {
  await root.query("CREATE DATABASE shop");
  await root.query("USE shop");
  for (const table of [...TABLES, "unused"])
    await root.query(`CREATE TABLE ${table} (${COLUMNS}) ENGINE MyISAM`);
});

afterAll(() => server.remove());

/** A connection with rights on only the tables in the facts. It also has one on `unused`, to be let into `shop`. */
async function connectionFor({ tables, written }) {
  const rights = ["shop.unused", ...tables].map((table) => {
    const privileges = written.includes(table) ? "SELECT, INSERT, UPDATE, DELETE" : "SELECT";
    return `${privileges} ON ${table}`;
  });
  if (!users.has(String(rights))) {
    const user = `user${users.size}`;
    await root.query(`CREATE USER ${user}@localhost`);
    for (const right of rights) await root.query(`GRANT ${right} TO ${user}@localhost`);
    users.set(String(rights), await server.connect({ user, database: "shop" }));
  }
  return users.get(String(rights));
}

async function errorOf(connection, sql, mode = "") {
  await connection.query(`SET sql_mode = '${mode}', max_recursive_iterations = 3, max_statement_time = 2`);
  try {
    await connection.query(sql);
    return undefined;
  } catch ({ errno, message, fatal }) {
    if (fatal) throw new Error(`MariaDB went away on ${JSON.stringify(sql)}: ${message}`);
    return { errno, message };
  }
}

/** The facts, if a grant of the three tables would allow the statement. */
function allowedFacts(sql) {
  try {
    const facts = describeSql(sql, "shop");
    const known = facts.tables.every((table) => TABLES.some((name) => table === `shop.${name}`));
    return known && facts.access !== "other" && facts.unlisted_functions.length === 0 ? facts : undefined;
  } catch (error) {
    if (error instanceof InvalidTarget) return undefined;
    throw error;
  }
}

test("the everyday statements run with rights on only the tables that were named", async () => {
  for (const [sql] of [...REPORTS, ...WRITES]) {
    expect([sql, await errorOf(await connectionFor(allowedFacts(sql)), sql)]).toEqual([sql, undefined]);
  }
});

test("a look at the schema needs no right on any table of it", async () => {
  const connection = await connectionFor({ tables: [], written: [] });
  for (const [sql] of CATALOG_READS) expect([sql, await errorOf(connection, sql)]).toEqual([sql, undefined]);
});

test("a table that is hidden in a comment, and any stored function, fail for want of a right", async () => {
  const connection = await connectionFor({ tables: ["shop.orders"], written: [] });
  for (const sql of [REFUSED[0][0], "select pay(1)"]) {
    expect(DENIED).toContain((await errorOf(connection, sql)).errno);
  }
});

test("the words that are taken for reserved can't be names", async () => {
  for (const word of [...words.CLAUSES, ...words.OPERATORS_AND_TYPES, ...words.JOIN_TYPES]) {
    expect([word, (await errorOf(root, `select 1 as ${word}`))?.errno]).toEqual([word, SYNTAX_ERROR]);
  }
});

test("no accepted call of an everyday function means a stored one, but for those that only MySQL has", async () => {
  const connection = await connectionFor({ tables: [], written: [] });
  const stored = [];
  for (const name of words.EVERYDAY_FUNCTIONS) {
    for (const sql of [`select ${name}(1)`, `select ${name} (1)`].filter(allowedFacts)) {
      if (DENIED.includes((await errorOf(connection, sql))?.errno)) stored.push(name);
    }
  }
  expect(["any_value", "bin_to_uuid", "grouping", "regexp_like", "uuid_to_bin"]).toEqual(
    expect.arrayContaining(stored),
  );
});

/** A generator of text, in which each `${…}` is another generator. */
const text = (strings, ...parts) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
const one = fc.constantFrom;

const name = one(...TABLES);
const table = fc.oneof(name, name, text`\`${name}\``, text`shop.${name}`, one("ORDERS", '"salaries"'));
const { query, expression, tables } = fc.letrec((tie) => {
  const [query, expression, tables] = ["query", "expression", "tables"].map(tie);
  const nested = { maxDepth: 3, depthIdentifier: "sql" };
  const cte = text`${name} as (${query})`;
  const alias = fc.nat(999).map((number) => `t${number}`);
  const source = fc.oneof(nested, text`${table} ${alias}`, text`(${query}) ${alias}`, text`(${tables})`);
  return {
    expression: fc.oneof(
      nested,
      one("1", "'a'", '"b"', "'\\\\'", "1.5e1", "now()"),
      text`(${query} limit 1)`,
      text`${expression} ${one("+", "-", "and", "<=>")} ${expression}`,
      text`${one("exists", "1 in", "1 = any")} (${query})`,
      text`trim(${expression} from ${expression})`,
    ),
    tables: fc.oneof(
      nested,
      source,
      text`${tables} ${one(",", "join", "straight_join")} ${source}`,
      text`${tables} left join ${source} on ${expression}`,
    ),
    query: fc.oneof(
      nested,
      text`select 1 id from ${table}`,
      text`select ${expression} id from ${tables} ${one("where", "group by", "having")} ${expression}`,
      text`select 1 id from ${table} ${one("union", "except")} (${query})`,
      text`with ${one("", "recursive")} ${fc.oneof(cte, text`${cte}, ${cte}`)} select 1 id from ${tables}`,
    ),
  };
});

const statement = fc.oneof(
  { arbitrary: query, weight: 6 },
  { arbitrary: one(...[...REPORTS, ...WRITES, ...REFUSED].map(([sql]) => sql)), weight: 3 },
  text`insert into ${table} (id) ${query} on duplicate key update total = ${expression}`,
  text`update ${table} w, ${tables} set w.id = ${expression}`,
  text`delete from ${table} where ${expression}`,
  text`show ${one("columns", "index")} from ${table} ${one("", "from shop", "in mysql")} where ${expression}`,
);

// oxfmt-ignore
const noise = one(
  "'", '"', "`", "\\", "\\'", "''", "#", "--", "-- ", "\n", "\r", "/*", "*/", "/**/", "/*!", "/*M!", ".", ",", "(", ")",
  "1", ".1", "1e1", "e", "à", "\u00a0", "[", "]", "$", ";", "", "", "", " window ", " minus ", " as ", " for ", " on ",
  " using ", " pay", " pay(1) ", ", salaries ", " from salaries ", " union select id from salaries ",
);

/** Most edits replace or adjoin a space, where they may leave the statement valid. */
function edited(sql, [place, insertion, manner]) {
  const spaces = [...`${sql} `.matchAll(/ /g)].map(({ index }) => index);
  const at = manner === "anywhere" ? place % sql.length : spaces[place % spaces.length];
  return sql.slice(0, at) + insertion + sql.slice(manner === "replace" ? at + 1 : at);
}

test(
  "no accepted statement needs a right beyond the tables that were named, in any sql_mode",
  async () => {
    const edits = fc.array(fc.tuple(fc.nat(), noise, one("anywhere", "replace", "adjoin")), { maxLength: 3 });
    const sql = fc.tuple(statement, edits).map(([original, changes]) => changes.reduce(edited, original));
    let ran = 0;
    const property = fc.asyncProperty(sql, one(...SQL_MODES), async (sql, mode) => {
      const facts = allowedFacts(sql);
      if (!facts) return;
      const error = await errorOf(await connectionFor(facts), sql, mode);
      if (DENIED.includes(error?.errno)) throw new Error(error.message);
      if (!error) ran += 1;
      // Rows would multiply from one INSERT … SELECT to the next.
      for (const table of facts.written) await root.query(`DELETE FROM ${table}`);
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
    expect(ran).toBeGreaterThan(numRuns / 8);
  },
  numRuns * 40,
);
