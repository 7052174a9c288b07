import { describeSql } from "../../server/targets/sql/mysql/statement.js";
import { callOf, oneTool, read } from "../manifest/fixtures.js";
import { CATALOG_READS, REFUSED, REPORTS, WRITES } from "./mysql-cases.js";

const factsOf = (sql) => describeSql(sql, "shop");
const inShop = (names) => names.match(/\S+/g)?.map((name) => `shop.${name}`) ?? [];

test.each([
  ...REPORTS,
  // These are MySQL's alone.
  ["select data->>'$.a', any_value(id) from orders where id = ? group by 1", "orders"],
  ["select * from orders o, lateral (select id from products where id = o.id) p (n)", "orders products"],
])("a report: %s", (sql, tables) => {
  expect(factsOf(sql)).toMatchObject({ access: "read", tables: inShop(tables), unlisted_functions: [] });
});

test.each(CATALOG_READS)("a look at the schema: %s", (sql, view) => {
  const expected = { access: "read", tables: [`information_schema.${view}`], unlisted_functions: [] };
  expect(factsOf(sql)).toMatchObject(expected);
});

test.each(WRITES)("a write: %s", (sql, tables, written) => {
  const expected = {
    access: "write",
    tables: inShop(tables),
    written: inShop(written),
    unlisted_functions: [],
  };
  expect(factsOf(sql)).toMatchObject(expected);
});

test.each([
  ...REFUSED,
  ["select /*+ SET_VAR(sql_mode='') */ 1", "optimizer hint"],
  ["with recursive a as (select * from salaries), salaries as (select 1) select * from a", "defined later"],
  ["with a as (select 1), b as (with c as (select * from a) select * from c) select 1", "outer WITH"],
  ["select @@datadir", "variable"],
  ["select sum (id) from orders", "space between SUM"],
  ['select "f"(1)', "right after a value"],
  ["select 1 from orders procedure analyse()", "a join, or a clause"],
  ["select (1", "parenthesis open"],
  ["select 1)", "not open"],
  [`select ${"(".repeat(1000)}1${")".repeat(1000)}`, "nested more than 100"],
  [`select 1 from ${"é".repeat(65)}`, "more than 64"],
  ["-- nothing", "exactly one"],
  ["show columns orders", "needs FROM"],
  ["show columns from orders, salaries", "LIKE or WHERE"],
  ["show tables like 'a' union select name from salaries", "query within SHOW"],
  ["show tables where ((select max(total) from salaries) > 1)", "query within SHOW"],
  ["show columns from orders from `#mysql50#hr`", "#mysql50#"],
])("refused: %.70s", (sql, cause) => {
  expect(() => factsOf(sql)).toThrow(cause);
});

test("a refusal gives the place and none of the text", () => {
  expect(() => factsOf("select 1 from 'secret'")).toThrow(
    /^is outside the supported MySQL: it needs a table's name, bare or in backticks here \(character 15\)$/,
  );
});

test.each([
  "select id from orders into outfile '/tmp/x'",
  "select (select 1 into dumpfile '/tmp/x')",
  "drop table orders",
  "call pay()",
  "handler salaries open",
  "set global general_log = 1",
  "load data infile '/etc/passwd' into table orders",
  "explain for connection 1",
  "show variables",
  "show full processlist",
  "show grants",
  "show create user root",
  "show create procedure pay",
  "show tables where 1 into outfile '/tmp/x'",
])("neither a read nor a write: %s", (sql) => {
  expect(factsOf(sql).access).toBe("other");
});

test.each([
  ["select SLEEP(1), load_file ('/etc/passwd'), nextval(s)", ["load_file", "nextval", "sleep"]],
  [
    "select hr.pay(1), `hr`.`a.b`(1), `count`(1), shop.sum(1)",
    ['hr."a.b"', "hr.pay", "shop.count", "shop.sum"],
  ],
  [
    "select against(1), 1 + columns(1), any((select 1)), ſum(1), wee\u212a(1)",
    ["against", "any", "columns", "wee\u212a", "ſum"],
  ],
])("the unlisted functions of %s", (sql, functions) => {
  expect(factsOf(sql).unlisted_functions).toEqual(functions);
});

test.each([
  ["with salaries as (select * from salaries) select * from salaries", "salaries"],
  ["with salaries as (select 1) select * from shop.salaries", "salaries"],
  ["(with salaries as (select 1) select * from salaries) union select id from salaries", "salaries"],
  ["select 1 from orders join products on window = 1, salaries", "orders products salaries"],
  ["select 1 # ' \n from salaries -- '", "salaries"],
  ["select o.from, `o`.where from`orders`o,(salaries)", "orders salaries"],
])("no table is missed in %s", (sql, tables) => {
  expect(factsOf(sql).tables).toEqual(inShop(tables));
});

test.each([
  ["show columns from shop.salaries from hr", ["hr.salaries"]],

  [
    "select 1 from `information_schema.x`.T, ınformation_schema.T",
    ['"information_schema.x".T', "ınformation_schema.T"],
  ],
])("the tables of %s", (sql, tables) => {
  expect(factsOf(sql).tables).toEqual(tables);
});

test("a target's dialect picks the reader, and its tables are classified", async () => {
  const targets = [{ type: "sql", from: "/sql", dialect: "mysql" }];
  const classification = [{ tables: ["shop.salaries"], sensitivity: "critical" }];
  const tool = { schema: { properties: { sql: { type: "string" } } }, targets };
  const { manifest } = await read(oneTool(tool, { server: { default_schema: "shop" }, classification }));
  expect(manifest.admit(callOf({ sql: "select * from `Salaries`" })).targets).toMatchObject([
    { type: "sql", tables: ["shop.Salaries"], sensitivity: "critical" },
  ]);
});
