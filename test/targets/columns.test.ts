// Classified columns, against real servers: whatever Octroi allows, a user with rights on only the other columns can run.
import { randomUUID } from "node:crypto";
import fc from "fast-check";
import pg from "pg";
import { read } from "../manifest/fixtures.js";
import { masked } from "../screen/support.js";
import { startMariadb } from "../support/mariadb.js";
import { createDatabase } from "../support/service.js";
import { deciding } from "./command/deciding.js";

const seed = Number(process.env.OCTROI_TEST_SEED ?? 1);
const numRuns = Number(process.env.OCTROI_TEST_RUNS ?? 600);

const lines = (text) => text.trim().split(/\n\s*/);

const OPEN = {
  both: lines(`
    select count(*) from users
    select id, name, id * 2 from users where name like 'email%' order by id
    select name as email from users
    select u.id, o.email from users u join orders o on o.id = u.id
    select o.* from orders o join users using (id)
    select * from orders where id in (select id from users)
    select email from orders where exists (select 1 from users u where u.id = orders.id)
    select * from (select id, name from users) t
    with t as (select id from users) select * from t
    select shop.users.name from shop.users
    insert into users (id, name) values (1, 'a')
    insert into orders select id, name from users
    update users set name = 'b' where id = 1
    delete from users where id = 1`),
  postgres: lines(`
    with users as (select 1 as email) select email from users
    select email from orders union select name from users
    select j.name from (users join orders using (id)) j
    select to_jsonb(o) from orders o, users
    select a from (select id from users) t (a)
    update orders set email = u.name from users u returning orders.*
    insert into users (id, name) select * from orders returning id`),
  mysql: lines(`
    describe users
    insert into users set name = 'a'
    select "a" from users`),
};

const CLOSED = {
  both: lines(`
    select email as contact from users
    select EMAIL from shop.users
    select shop.users.email from shop.users
    select * from users
    select distinct *, 1 from users
    select u.* from users u
    select id from users where email like 'a%'
    select id from users order by email
    (select id from users) order by email
    select count(*) from users group by email
    select rank() over (order by email) from users
    select (select email) from users
    select (select 1 from orders o where o.email = u.email) from users u
    select 1 from orders where exists (select 1 from users where email = 'a')
    select 1 from users natural join orders
    select 1 from orders natural left join users
    select 1 from orders join users using (email)
    with t (a, b, c) as (select * from users) select c from t
    select name from users union select email from users
    explain select email from users
    insert into orders (email) select email from users
    insert into users (email) values ('a')
    insert into users values (1, 'a', 'b')
    update users set name = email
    update users set email = 'a'
    delete from users where email = 'a'`),
  postgres: lines(`
    table users
    select U&"\\0065mail" from users
    select u from users u
    select (u).email from users u
    select email(u) from users u
    select row_to_json(users) from users
    select u.to_jsonb from users u
    select shop.users.concat from shop.users
    select c from users u (a, b, c)
    select c from (users cross join orders) j (a, b, c)
    select j.email from (users cross join (select 1) o) j
    select j from (users cross join orders) j
    select x from users u, lateral (select u.*) x
    select x from users, unnest(array[email]) x
    select email from users tablesample system (100)
    delete from users returning *
    delete from users u returning u
    delete from orders using users returning users.email
    update orders set id = 1 from users returning *
    update users set (name, email) = ('a', 'b')
    with d as (delete from users returning email) select 1
    insert into users (id) values (1) on conflict (email) do nothing
    insert into users (id) values (1) on conflict on constraint users_email_key do nothing
    insert into users (id) values (1) on conflict (id) do update set name = excluded.email
    insert into users (id) values (1) on conflict (id) do update set email = 'a'
    merge into orders o using users u on o.email = u.email when matched then delete
    merge into users u using orders o on false when not matched then insert values (1, 'a', 'b')`),
  mysql: lines(`
    select \`Email\` from users
    select "email" from users
    select \`u\`.* from users as u
    select all*from users
    select j.a from users, json_table(email, '$' columns (a text path '$')) j
    insert into orders (id) select id from users on duplicate key update orders.email = users.email
    update orders o, users u set o.email = u.email
    select _rowid from cards
    select (select c._rowid) from cards c
    select émail from wide
    select straße from wide`),
};

const TABLES = lines(`
  create table users (id int unique, name text, email varchar(50) unique)
  create table orders (id int, email text)
  create table cards (number int primary key, id int)
  create table wide (email text, straße text, ${Array.from({ length: 40 }, (_, index) => `c${index} int`).join()})`);
const RIGHTS = lines(`
  select (id, name), insert (id, name), update (id, name), delete on users
  select, insert, update, delete on orders
  select (id) on cards
  select (c0) on wide`);

const tool = (dialect) => ({
  capability: "db",
  kind: "write",
  schema: { type: "object", properties: { command: { type: "string" } } },
  targets: [{ type: "sql", from: "/command", dialect }],
});
const grant = { capabilities: ["db"], tables: ["shop.*", "pg_catalog.*", "mysql.*"] };
const policy = await deciding({
  servers: {
    box: { owner: "o", default_schema: "shop", tools: { postgres: tool("postgres"), mysql: tool("mysql") } },
  },
  grants: [
    { ...grant, id: "most", roles: ["developer"], functions: ["email"] },
    { ...grant, id: "all", roles: ["support"], max_sensitivity: "confidential" },
  ],
  classification: [
    {
      columns: ["shop.Users.Email", "shop.cards.number", "shop.wide.email", "shop.wide.straße"],
      sensitivity: "confidential",
    },
  ],
});
afterAll(() => policy.close());

/** Each `run` resolves to "ran", "denied" for want of a right, or the server's other error. */
const SERVERS = {
  async postgres() {
    const client = new pg.Client(await createDatabase());
    const role = `reader_${randomUUID().slice(0, 8)}`;
    await client.connect();
    await client.query(`create schema shop; set search_path = shop; ${TABLES.join(";")}`);
    await client.query(`create role ${role}; grant usage on schema shop to ${role}`);
    for (const right of RIGHTS) await client.query(`grant ${right} to ${role}`);
    return {
      query: (sql) => client.query(sql),
      run: (sql) =>
        client
          .query(`begin; set local role ${role}; ${sql}`)
          .then(
            () => "ran",
            ({ code, message }) => (code === "42501" ? "denied" : message),
          )
          .finally(() => client.query("rollback")),
      stop: () => client.query(`drop owned by ${role}; drop role ${role}`).finally(() => client.end()),
    };
  },
  async mysql() {
    const server = await startMariadb();
    const root = await server.connect();
    for (const sql of ["create database shop", "use shop", "create user reader@localhost"])
      await root.query(sql);
    for (const table of TABLES) await root.query(`${table} engine MyISAM`);
    for (const right of RIGHTS) await root.query(`grant ${right} to reader@localhost`);
    const reader = await server.connect({ user: "reader", database: "shop" });
    return {
      query: (sql) => root.query(sql),
      async run(sql) {
        await reader.query(`set sql_mode = '${sql.includes('"email"') ? "ANSI_QUOTES" : ""}'`);
        return reader.query(sql).then(
          () => "ran",
          ({ errno, message }) => ([1142, 1143].includes(errno) ? "denied" : message),
        );
      },
      stop: () => server.remove(),
    };
  },
};

const text = (strings, ...parts) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));
const one = fc.constantFrom;

/** Few aliases, so that they shadow one another and the tables' own names. */
function queries(name) {
  const alias = one("u", "u", "o", "users");
  const column = one("id", "id", "name", "email");
  const rows = name === "postgres" ? [alias, text`${alias}.to_json`, text`row(${alias}.*)`] : [];
  return fc.letrec((tie) => {
    const nested = { maxDepth: 2, depthIdentifier: "sql" };
    const table = one("users", "users", "orders");
    const source = fc.oneof(nested, text`${table} ${alias}`, table, text`(${tie("query")}) ${alias}`);
    const value = fc.oneof(
      nested,
      one("1", "id"),
      column,
      text`${alias}.${column}`,
      ...rows,
      text`(${tie("query")} limit 1)`,
    );
    const from = fc.oneof(
      source,
      source,
      text`${source} ${one(",", "natural join", "cross join")} ${source}`,
      text`${source} join ${source} using (${column})`,
    );
    const list = fc.oneof(value, value, one("*", "count(*)"), text`${alias}.*`);
    const clause = fc.oneof(one(""), text`where ${value} is null`, text`order by ${value}`);
    return {
      query: fc.oneof(
        nested,
        text`select ${column} from ${table}`,
        { arbitrary: text`select ${list} from ${from} ${clause}`, weight: 6 },
        text`with ${alias} as (${tie("query")}) select ${list} from ${from}`,
      ),
    };
  }).query;
}

describe.each(["postgres", "mysql"])("%s", (name) => {
  const decide = (sql, role) => policy.decide(sql, { name, role });
  let server;
  beforeAll(async () => {
    server = await SERVERS[name]();
  }, 120_000);
  afterAll(() => server.stop());

  test.each([...OPEN.both, ...OPEN[name]])("allows %s", async (sql) => {
    expect([(await decide(sql)).allow, await server.run(sql)]).toEqual([true, "ran"]);
  });

  test.each([...CLOSED.both, ...CLOSED[name]])("denies %s", async (sql) => {
    expect((await decide(sql)).code).toBe("too_sensitive");
    // MariaDB asks for no right on the columns of USING and NATURAL, although the join tests them.
    if (name === "postgres" || !/natural|using/.test(sql)) expect(await server.run(sql)).toBe("denied");
  });

  test("no allowed query needs a right on the column", async () => {
    const counts = { ran: 0, refused: 0 };
    const property = fc.asyncProperty(queries(name), async (sql) => {
      const { allow } = await decide(sql);
      const outcome = await server.run(sql);
      if (allow) expect(outcome).not.toBe("denied");
      if (outcome === (allow ? "ran" : "denied")) counts[allow ? "ran" : "refused"] += 1;
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
    expect(Math.min(counts.ran, counts.refused)).toBeGreaterThan(numRuns / 12);
  }, 120_000);

  test("a denial says how to rephrase, and a higher grant reaches the column", async () => {
    const { message } = await decide("select * from users");
    expect(message).toMatch(/closed to you: shop\.users\.email\. Name only the other columns/);
    expect((await decide("select * from users", "support")).allow).toBe(true);
  });

  test("the planner's statistics hold the column's values", async () => {
    const table = name === "postgres" ? "pg_stats" : "mysql.column_stats";
    expect((await decide(`select 1 from ${table}`)).code).toBe("too_sensitive");
  });

  test("a failed write's error does not show the stored value", async () => {
    await server.query("create table people (id int not null, email varchar(50), unique (id, email))");
    const { secrets } = await read({
      classification: [{ columns: ["shop.people.Email"], sensitivity: "critical" }],
    });
    const shown = [];
    for (const stored of ["hidden@example.com", "a) b, ''c''\nhidden"]) {
      await server.query(`delete from people`);
      await server.query(`insert into people values (1, '${stored}'), (2, '${stored}')`);
      for (const id of ["1", "null"]) {
        const error = await server.query(`update people set id = ${id}`).catch((it) => it);
        const text = `ERROR: ${error.message}\nDETAIL: ${error.detail}\nthe end`;
        if (text.includes("hidden")) shown.push(masked(text, secrets));
      }
    }
    expect(shown).toHaveLength(name === "postgres" ? 4 : 2);
    for (const text of shown) expect(text).toMatch(/^(?![^]*hidden)[^]*\[REDACTED:field\][^]*the end$/);
    expect(masked("Key (id)=(1) already exists.", secrets)).toContain("(1)");
  });

  if (name !== "postgres") return;

  test("every built-in function that can be written as a row's column counts as the whole row", async () => {
    const { rows } =
      await server.query(`select distinct proname from pg_proc join pg_type t on t.oid = proargtypes[0]
      where typtype = 'p' and pronargs - pronargdefaults <= 1 and typname ~ '^(any|record)'`);
    const missed = [];
    for (const sql of rows.map(({ proname }) => `select u."${proname}" from users u`))
      if ((await decide(sql)).allow && (await server.run(sql)) === "denied") missed.push(sql);
    expect(rows).toContainEqual({ proname: "to_json" });
    expect(missed).toEqual([]);
  });

  test.each(["old.email", "new", "with (old as o) o.*"])(
    "PostgreSQL 18's RETURNING %s counts",
    async (list) => {
      expect((await decide(`update users set name = 'a' returning ${list}`)).code).toBe("too_sensitive");
    },
  );
});

test.each(["users.email", "shop.*.email", "shop.users.*", 'shop.users."email"', "shop.users.email "])(
  "%j is refused as a column's name",
  async (column) => {
    const settings = { classification: [{ columns: [column], sensitivity: "critical" }] };
    await expect(read(settings)).rejects.toThrow(
      /columns\[0\]: (?:expected schema\.table\.column|write one name)/,
    );
  },
);
