// Search and the overview give the same answers before, while and after the index catches up.
import { pino } from "pino";
import { indexAll } from "../../server/audit/index/upkeep.js";
import { closeReader } from "../../server/audit/reader/reader.js";
import { openPostgres } from "../../server/store/postgres.js";
import { startService } from "../support/service.js";
import { packBundle } from "../support/bundles.js";
import { call, DAY, decideAll, run } from "./archive.js";

const tool = (type, name) => ({
  capability: "all",
  kind: "read",
  schema: { type: "object", properties: { [name]: { type: "string" } } },
  targets: [{ type, from: `/${name}` }],
});
const tools = {
  read: tool("file", "path"),
  open: tool("file", "document"),
  fetch: tool("url", "link"),
  query: tool("sql", "text"),
  mail: tool("email", "to"),
  shell: tool("command", "line"),
  hiddenFile: { ...tool("file", "path"), secret_arguments: ["path"] },
  hiddenShell: { ...tool("command", "line"), secret_arguments: ["line"] },
};
const settings = {
  servers: { files: { owner: "platform", root: "/srv", tools } },
  grants: [{ id: "all", roles: ["clerk"], capabilities: ["all"], paths: ["/srv"] }],
};

const deep = `/srv${"/level".repeat(60)}`;
const CALLS = {
  relative: call("read", { path: "scratch/a.txt" }),
  renamed: call("open", { document: "/srv/scratch/b/c.txt" }, { tenant: "globex" }),
  denied: call("read", { path: "/etc/passwd" }),
  unlisted: call("unlisted", {
    files: [{ name: "/srv//scratch/./d.txt" }],
    url: "https://a@Other.example:8/",
  }),
  deep: call("read", { path: `${deep}/x` }),
  accented: call("read", { path: '/srv/é "q"' }, { subject: "erin" }),
  url: call("fetch", { link: "https://API.example.com/etc/passwd" }),
  sql: call("query", { text: "SELECT * FROM orders" }),
  mail: call("mail", { to: "Ann <Ann@example.org>" }),
  shell: call("shell", { line: "cat /srv/notes.md" }),
  folder: call("read", { path: "/data/hr" }),
  deepFolder: call("read", { path: `/data${deep}` }),
  glob: call("shell", { line: "cat /data/*/pay?.csv" }),
  spelled: call("shell", { line: "cd /data/ops && sudo sh -c 'cat ../hr/pay1.csv'" }),
  fromRoot: call("shell", { line: "scp ../data/hr/pay1.csv elsewhere:" }),
  quoted: call("unlisted", { command: "cat /var/lo'g'/s{y,e}s" }),
  encoded: call("unlisted", { uri: "file:///var/log/%73ys" }),
  long: call("unlisted", { command: `cd /var/spool && ${"true; ".repeat(2000)} rm last` }),
  kelvin: call("read", { path: "/opt/\u212aey;\u037e" }),
  program: call("shell", { line: "\u212aubectl get pods" }),
  hiddenFile: call("hiddenFile", { path: "/srv/notes.md" }),
  hiddenShell: call("hiddenShell", { line: "sudo cat /srv/notes.md" }),
};

let service, store, ids;
const everyRowIsOld = () => Date.now() + 2 * 3_600_000;

async function found(query, token = undefined) {
  const all = [];
  for (let cursor = ""; cursor !== undefined;) {
    const page = await service.ok("GET", `/v1/decisions?${new URLSearchParams({ ...query, cursor })}`, {
      token,
    });
    all.push(...page.decisions.map(({ decisionId }) => decisionId));
    cursor = page.next;
  }
  return all;
}
const namesFound = async (...search) =>
  (await found(...search)).map((id) => Object.keys(CALLS)[ids.indexOf(id)]).sort();

beforeAll(async () => {
  service = await startService({
    bundle: packBundle(settings),
    timing: { intervals: { index: DAY, backfill: DAY } },
  });
  store = openPostgres({ url: service.databaseUrl, timeoutMs: 30_000, log: pino({ level: "silent" }) });
  ids = await decideAll(service, Object.values(CALLS));
  await service.ok("POST", "/v1/complete", { body: { decisionId: ids[0], status: "ok" } });
  // Three chains whose rows alternate in time: one row each 8 s, from 25 hours ago to about 3 hours ago.
  await service.sql(`SELECT octroi.open_day((now() AT TIME ZONE 'UTC')::date - n) FROM generate_series(0, 2) n;
    INSERT INTO octroi.records (id, chain, seq, type, tenant, subject, tool, kind, allow, reason, body, hash)
    SELECT (lpad(to_hex(ms), 12, '0') || '7' || left(md5(n::text), 19))::uuid, md5(concat(n % 3, ms / ${DAY}))::uuid,
      row_number() OVER (PARTITION BY n % 3, ms / ${DAY} ORDER BY n), 'decision', 'busy', 's-' || n % 701, 't-' || n % 2, 'read',
      n % 100 > 0, 'why', '{"codes":[]}', ''
    FROM generate_series(1, 10000) n, LATERAL (SELECT ${Date.now() - 25 * 3_600_000} + n * 8000 AS ms) time`);
});
afterAll(() => Promise.all([store.close(), service.stop(), closeReader()]));

describe.each(["before indexing", "after indexing"])("%s", (stage) => {
  beforeAll(async () => {
    if (stage === "after indexing") await indexAll(store.reports, everyRowIsOld());
  });

  test.each([
    [{ target: "/srv/scratch" }, ["relative", "renamed", "unlisted"]],
    [{ target: "/srv/scratch/" }, ["relative", "renamed", "unlisted"]],
    [{ target: "/srv/scr" }, []],
    [{ target: "/srv/scratch/a.txt" }, ["relative"]],
    [{ target: "/srv/scratch", tool: "open" }, ["renamed"]],
    [{ target: "/srv/scratch", unfinished: true }, ["renamed"]],
    [{ target: "/etc/passwd", allow: false }, ["denied"]],
    [{ target: deep }, ["deep"]],
    [{ target: `${deep}/y` }, []],
    [{ target: '/srv/e\u0301 "q"' }, ["accented"]],
    [{ target: "api.EXAMPLE.com" }, ["url"]],
    [{ target: "other.example" }, ["unlisted"]],
    [{ target: "public.orders" }, ["sql"]],
    [{ target: "orders" }, ["sql"]],
    [{ target: "ann@example.org" }, ["mail"]],
    [{ target: "example.org" }, ["mail"]],
    [{ target: "cat" }, ["glob", "quoted", "shell"]],
    [{ target: "/data/hr/pay1.csv" }, ["folder", "fromRoot", "glob", "spelled"]],
    [{ target: "/data/hr/pay1.txt" }, ["folder"]],
    [{ target: "/data/ops/pay2.csv" }, ["glob"]],
    [{ target: "/data/hr-old/a/pay1.csv" }, []],
    [{ target: `/data${deep}/a/b` }, ["deepFolder"]],
    [{ target: "/opt/Key;;" }, ["kelvin"]],
    [{ target: "/opt/\u212aey;\u037e" }, ["kelvin"]],
    [{ target: "/var/log/sys" }, ["encoded", "quoted"]],
    [{ target: "/var/spool/last" }, ["long"]],
    [{ target: "kubectl" }, ["program"]],
    [{ grant: "all", tool: "read" }, ["accented", "deep", "relative"]],
    [{ grant: "all", allow: false, target: "/etc" }, ["denied"]],
    [{ grant: "al_" }, []],
    [{ tool: "hiddenFile", allow: true, brief: true }, ["hiddenFile"]],
    [{ tool: "hiddenShell", allow: false, brief: true }, ["hiddenShell"]],
    [{ target: "/srv/notes.md" }, ["shell"]],
  ])("%j finds %j", async (query, names) => {
    expect(await namesFound({ ...query, since: "1h" })).toEqual(names);
  });

  test("a bound reader finds only its own calls on a target", async () => {
    const token = await service.token("auditor", { tenant: "globex" });
    for (const target of ["/", "/srv/scratch"])
      expect(await namesFound({ target }, token)).toEqual(["renamed"]);
  });

  test.each([
    [{ subject: "s-5", limit: 4 }, "subject = 's-5'"],
    [{ tool: "t-0", allow: false, limit: 30 }, "tool = 't-0' AND NOT allow"],
    [{ tool: "t-1", allow: false }, "false"],
    [{ tenant: "busy", subject: "s-9", unfinished: true }, "subject = 's-9' AND allow"],
  ])("%j finds what SQL does, in both orders", async (query, condition) => {
    const rows = await service.sql(`SELECT id FROM octroi.records WHERE ${condition} ORDER BY id`);
    expect(await found({ ...query, order: "asc" })).toEqual(rows.map(({ id }) => id));
    expect(await found(query)).toEqual(rows.map(({ id }) => id).reverse());
  });

  test.each(["1h", "24h", "30d"])("the overview of %s counts each row of its window once", async (window) => {
    const { since, buckets, deniedTools } = await service.ok("GET", `/v1/overview?window=${window}`);
    const [counts] = await service.sql(
      `SELECT count(*) FILTER (WHERE allow)::int AS allowed, count(*) FILTER (WHERE NOT allow)::int AS denied
       FROM octroi.records WHERE type = 'decision' AND id >= rpad(lpad(to_hex($1::bigint), 12, '0'), 32, '0')::uuid`,
      [Date.parse(since)],
    );
    const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);
    expect({ allowed: sum(buckets, "allowed"), denied: sum(buckets, "denied") }).toEqual(counts);
    expect(sum(deniedTools, "count")).toBe(counts.denied);
    expect(
      (Date.now() - Date.parse(since)) / { "1h": DAY / 24, "24h": DAY, "30d": 30 * DAY }[window],
    ).toBeCloseTo(1, 1);
  });
});

test("a new call is found beside the indexed ones, and an erasure leaves no trace of a target", async () => {
  const id = await run(service, call("read", { path: "/srv/scratch/a.txt" }));
  expect(await found({ target: "/srv/scratch/a.txt" })).toEqual([id, ids[0]]);
  const filter = async () =>
    (
      await service.sql(
        "SELECT bloom FROM octroi.segments JOIN octroi.records r USING (chain) WHERE r.id = $1 AND seq > after_seq AND seq <= last_seq",
        [ids[5]],
      )
    )[0].bloom;
  const before = await filter();
  await service.ok("POST", "/v1/audit/erase", { body: { subject: "erin" } });
  expect(await filter()).toBeNull();
  const check = async () => {
    expect(await found({ target: '/srv/é "q"' })).toEqual([]);
    expect(await namesFound({ target: "/etc" })).toEqual(["denied"]);
  };
  await check();
  await indexAll(store.reports, everyRowIsOld());
  expect((await filter()).length).toBeLessThan(before.length);
  await check();
});

test("a call with too many words to index counts as reaching every file, and is still found by its hosts", async () => {
  const words = Array.from({ length: 3001 }, (_, n) => `w${n}`);
  const wordy = await decideAll(service, [call("unlisted", { words, to: "bo@far.example" })]);
  for (const target of ["/any/file", "far.example"]) expect(await found({ target })).toEqual(wordy);
});

test("the order of arrival is only for a session", async () => {
  await expect(found({ order: "arrival" })).rejects.toThrow(/400.*arrival needs a session/);
});
