import { buildClassification } from "../../server/targets/classification.js";
import { normalizePath } from "../../server/targets/file/path.js";
import { describeSql } from "../../server/targets/sql/postgres/statement.js";
import { describeUrl } from "../../server/targets/url.js";

test.each([
  [
    "https://Example.COM./a",
    { url: "https://example.com/a", host: "example.com", port: 443, address: "name" },
  ],
  ["ws://8.8.8.8:81", { scheme: "ws", port: 81, address: "public" }],
  ["http://0x7f.1", { host: "127.0.0.1", port: 80, address: "loopback" }],
  ["http://[::ffff:10.0.0.1]", { host: "[::ffff:a00:1]", address: "private" }],
  ["http://[::ffff:8.8.8.8]", { address: "reserved" }],
  ["http://[fe80::1]", { address: "link_local" }],
  ["https://:word@example.com", { credentials: true }],
  ["gopher://0x7f.1", { scheme: "gopher", address: "reserved" }],
])("the facts of %s", (url, facts) => {
  expect(describeUrl(url)).toMatchObject(facts);
});

test("the facts of a statement", () => {
  const sql = `WITH moved AS (DELETE FROM queue RETURNING *)
    INSERT INTO "A.b" SELECT lower(x), mine.f(y) FROM moved JOIN other.t USING (id), pg_class`;
  expect(describeSql(sql, "app")).toEqual({
    access: "write",
    tables: ['app."A.b"', "app.queue", "other.t", "pg_catalog.pg_class"],
    written: ['app."A.b"', "app.queue"],
    functions: ["lower", "mine.f"],
    unlisted_functions: ["mine.f"],
  });
});

test("a syntax error gives the place and none of the text", () => {
  expect(() => describeSql("SELECT 1 FROM 'secret'", "public")).toThrow(
    /^is not valid PostgreSQL: syntax error \(character 15\)$/,
  );
});

test("tables are classified by name or by schema, in any case", () => {
  const { ofTable } = buildClassification([
    { tables: ["hr.*", "open.Pay"], sensitivity: "confidential" },
    { tables: ["open.*", "hr.rooms"], sensitivity: "public" },
  ]);
  expect(["HR.rooms", "open.pay", "open.news", "hr2.a"].map(ofTable)).toEqual([
    "confidential",
    "confidential",
    "public",
    "internal",
  ]);
});

test.each([
  ["a path", 4096, "/", (text) => normalizePath(text)],
  ["a URL", 16_384, "https://example.com/", describeUrl],
])("%s may have %i characters", (_, limit, start, describe) => {
  expect(describe(start.padEnd(limit, "a"))).toBeTruthy();
  expect(() => describe(start.padEnd(limit + 1, "a"))).toThrow(`is longer than ${limit} characters`);
});
