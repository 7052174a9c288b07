// What PostgreSQL itself enforces, however its roles are set up.
import { randomUUID } from "node:crypto";
import pg from "pg";
import { createDatabase, sql, startService } from "../support/service.js";
import { call, DAY, dayName, exportText, officeBundle, parseLines, run, verify } from "./archive.js";

async function newRole(adminUrl) {
  const url = new URL(adminUrl);
  url.username = `role_${randomUUID().replaceAll("-", "")}`;
  await sql(adminUrl, `CREATE ROLE ${url.username} LOGIN`);
  return { name: url.username, url: url.href };
}

const SETUPS = {
  "a superuser": (adminUrl) => ({ databaseUrl: adminUrl }),
  async "the database's owner"(adminUrl, database) {
    const owner = await newRole(adminUrl);
    await sql(adminUrl, `ALTER DATABASE ${database} OWNER TO ${owner.name}`);
    return { databaseUrl: owner.url };
  },
  async "a role that may only create"(adminUrl, database) {
    const owner = await newRole(adminUrl);
    await sql(adminUrl, `GRANT CREATE ON DATABASE ${database} TO ${owner.name}`);
    return { databaseUrl: owner.url };
  },
  async "a role apart from the owner"(adminUrl, database) {
    const owner = await SETUPS["the database's owner"](adminUrl, database);
    return { databaseUrl: (await newRole(adminUrl)).url, env: { DATABASE_OWNER_URL: owner.databaseUrl } };
  },
};

describe.each(Object.keys(SETUPS))("as %s", (setup) => {
  let service, own;
  beforeAll(async () => {
    const adminUrl = await createDatabase();
    service = await startService({
      ...(await SETUPS[setup](adminUrl, new URL(adminUrl).pathname.slice(1))),
      bundle: officeBundle(),
    });
    own = await run(service, call("send", {}, { idempotencyKey: "k" }));
    await run(service, call("note", {}, { tenant: "globex", server: "mail" }));
  });
  afterAll(() => service.stop());

  test.each([
    ["acme", null],
    [null, "files"],
  ])("SQL with no filter sees only the rows of tenant %s and server %s", async (...scope) => {
    const client = new pg.Client(service.databaseUrl);
    await client.connect();
    const ids = async (table) =>
      (await client.query(`SELECT id FROM octroi.${table} ORDER BY id`)).rows.map(({ id }) => id);
    await client.query("BEGIN");
    await client.query("SELECT octroi.confine($1, $2)", scope);
    const confined = [await ids("records"), await ids("payloads")];
    await client.query("COMMIT");
    const afterwards = await ids("payloads");
    await client.end();
    expect(confined).toEqual(Array(2).fill([own, expect.any(String)]));
    expect(afterwards).toHaveLength(4);
  });

  if (setup === "a role apart from the owner") {
    test.each(["records", "payloads", `records_${dayName(Date.now()).replaceAll("-", "")}`])(
      "it can't change or remove %s",
      async (table) => {
        for (const statement of [
          "UPDATE % SET id = id",
          "DELETE FROM %",
          "TRUNCATE %",
          "DROP TABLE %",
          "ALTER TABLE % DISABLE ROW LEVEL SECURITY",
        ]) {
          await expect(service.sql(statement.replace("%", `octroi.${table}`))).rejects.toMatchObject({
            code: "42501",
          });
        }
      },
    );
  }

  test("approving, exporting, erasing, expiring, pruning and verifying all work", async () => {
    const { approval } = await service.decide(call("pay"));
    const token = await service.token("approver", { subject: { id: "f-1", roles: ["finance"] } });
    await service.ok("POST", `/v1/approvals/${approval.id}/approve`, { token });
    const globex = parseLines(
      await exportText(service, "?tool=note", await service.token("auditor", { tenant: "globex" })),
    );
    expect(globex.map(({ type }) => type).sort()).toEqual(["decision", "outcome"]);

    const remove = (path, body) => service.ok("POST", `/v1/audit/${path}`, { body });
    expect(await remove("erase", { subject: "u-1", tenant: "acme" })).toEqual({ payloads: 3, approvals: 1 });
    const old = dayName(Date.now() - 9 * DAY);
    await service.sql("SELECT octroi.open_day($1)", [old]);
    expect((await remove("prune", { before: "1d" })).days).toEqual([old]);
    await remove("prune", { payloadsBefore: "1ms" });
    expect(await verify(service)).toMatchObject({ intact: true, removedPayloads: 5 });
  });
});
