// What the parser says of a statement, against what PostgreSQL does with it.
import fc from "fast-check";
import pg from "pg";
import { EVERYDAY_FUNCTIONS } from "../../server/targets/sql/postgres/functions.js";
import { describeSql } from "../../server/targets/sql/postgres/statement.js";
import { createDatabase } from "../support/service.js";

const TABLES = ["a", "b", "c"];
let client;

beforeAll(async () => {
  client = new pg.Client(await createDatabase());
  await client.connect();
  for (const table of TABLES) await client.query(`CREATE TABLE ${table} (x int)`);
});

afterAll(() => client.end());

/** The tables that PostgreSQL locks to prepare the statement; undefined if it refuses it. */
async function tablesLockedBy(sql) {
  try {
    await client.query(`BEGIN; PREPARE probe AS ${sql}; DEALLOCATE probe`);
    const { rows } = await client.query(
      `SELECT DISTINCT 'public.' || relname AS name FROM pg_locks JOIN pg_class ON oid = relation
       WHERE pid = pg_backend_pid() AND relnamespace = 'public'::regnamespace ORDER BY 1`,
    );
    return rows.map(({ name }) => name);
  } catch {
    return undefined;
  } finally {
    await client.query("ROLLBACK");
  }
}

test("with CTEs that shadow tables, the tables found are those that PostgreSQL opens", async () => {
  const name = fc.constantFrom(...TABLES);
  const template = (format, ...parts) => fc.tuple(...parts).map((values) => format(...values));
  const { query } = fc.letrec((tie) => {
    const inner = tie("query");
    const cte = template((n, q) => `${n} AS (${q})`, name, inner);
    return {
      query: fc.oneof(
        { maxDepth: 3 },
        template((schema, n) => `SELECT x FROM ${schema}${n}`, fc.constantFrom("", "", "", "public."), name),
        fc.constant("SELECT 1 x"),
        template((left, right) => `(${left}) UNION (${right})`, inner, inner),
        template((from, where) => `SELECT x FROM (${from}) s WHERE x IN (${where})`, inner, inner),
        ...["WITH", "WITH RECURSIVE"].map((head) =>
          template(
            (ctes, body) => `${head} ${ctes} SELECT x FROM (${body}) s`,
            fc.array(cte, { minLength: 1, maxLength: 2 }),
            inner,
          ),
        ),
      ),
    };
  });
  let compared = 0;
  const property = fc.asyncProperty(query, async (sql) => {
    const locked = await tablesLockedBy(sql);
    if (!locked) return;
    compared += 1;
    expect(describeSql(sql, "public").tables).toEqual(locked);
  });
  await fc.assert(property, { seed: 20_260_101, numRuns: 400 });
  expect(compared).toBeGreaterThan(150);
});

test.each(["SELECT (-1).abs AS v", "SELECT t.abs AS v FROM unnest(ARRAY[-1]) t"])(
  "%s calls a function",
  async (sql) => {
    expect((await client.query(sql)).rows).toEqual([{ v: 1 }]);
    expect(describeSql(sql, "public").functions).toContain("abs");
  },
);

test.each([
  "generate_series(-1, -1) abs",
  "unnest(ARRAY[-1]) abs",
  "unnest(ARRAY[-1]) WITH ORDINALITY abs",
  "unnest(ARRAY[-1]) abs(n)",
  'unnest(ARRAY[-1]) "a.b"',
  'unnest(ARRAY[-1]) "a""b"',
  "ROWS FROM (unnest(ARRAY[-1])) abs",
])("a name after the alias of %s is a call just when PostgreSQL makes one", async (from) => {
  const sql = `SELECT ${/"a.*b"/.exec(from)?.[0] ?? "abs"}.abs AS v FROM ${from}`;
  const [{ v }] = (await client.query(sql)).rows;
  expect(describeSql(sql, "public").functions.includes("abs")).toBe(v === 1);
});

test("of the everyday functions, only those of time and chance are volatile", async () => {
  const { rows } = await client.query(
    "SELECT DISTINCT proname FROM pg_proc WHERE proname = ANY($1) AND provolatile = 'v' ORDER BY 1",
    [[...EVERYDAY_FUNCTIONS]],
  );
  expect(rows.map(({ proname }) => proname)).toEqual([
    "bernoulli",
    "clock_timestamp",
    "gen_random_uuid",
    "random",
    "system",
  ]);
});
