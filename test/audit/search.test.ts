import { regoBundle } from "../support/bundles.js";
import { startService } from "../support/service.js";
import { call, canary, decideAll, exportText, officeBundle, parseLines, run, verify } from "./archive.js";

describe.each(["postgres", "pglite"])("on %s", (store) => {
  let service;
  beforeAll(async () => (service = await startService({ store, bundle: officeBundle() })));
  afterAll(() => service.stop());

  const page = (query, token = undefined) =>
    service.ok("GET", `/v1/decisions?${new URLSearchParams(query)}`, { token });

  async function found(query, token = undefined) {
    const ids = [];
    let cursor = "";
    do {
      const { decisions, next } = await page({ ...query, cursor }, token);
      ids.push(...decisions.map(({ decisionId }) => decisionId));
      cursor = next;
    } while (cursor);
    return ids;
  }

  test("an argument is found by its value, whatever it holds, as sent or as normalized", async () => {
    const args = [
      { v: "a\0b" },
      { v: "\ud800" },
      { v: 5 },
      { v: "5" },
      { v: ["x", "y=z"] },
      { "a/b": { c: null } },
      { w: "x" },
    ];
    const ids = await decideAll(
      service,
      args.map((each) => call("note", each)),
    );
    const [path] = await decideAll(service, [call("read", { path: "reports//q3.txt" })]);
    const by = async (argument) => (await found({ argument })).sort();
    expect(await by("/v=a\0b")).toEqual([ids[0]]);
    expect(await by('/v="\\ud800"')).toEqual([ids[1]]);
    expect(await by("/v=5")).toEqual([ids[2], ids[3]].sort());
    expect(await by('/v="5"')).toEqual([ids[3]]);
    expect(await by("/v=x")).toEqual([ids[4]]);
    expect(await by("/v=y=z")).toEqual([ids[4]]);
    expect(await by("/a~1b/c=null")).toEqual([ids[5]]);
    expect(await by("/path=reports//q3.txt")).toEqual([path]);
    expect(await by("/path=/srv/reports/q3.txt")).toEqual([path]);
    expect(await by("/v=a")).toEqual([]);
  });

  test("large payloads make shorter pages, and none is skipped", async () => {
    const ids = [];
    for (let n = 0; n < 5; n++)
      ids.unshift(await run(service, call("note", { n, pad: "é".repeat(400_000) }, { session: "big" })));
    expect((await page({ session: "big" })).decisions.length).toBeLessThan(5);
    expect(await found({ session: "big" })).toEqual(ids);
    expect(await found({ session: "big", argument: "/n=0" })).toEqual([ids[4]]);

    const brief = await page({ session: "big", brief: true });
    expect(JSON.stringify(brief).length).toBeLessThan(10_000);
    expect(brief.decisions.map(({ preview }) => preview.slice(0, 15))).toEqual(
      [4, 3, 2, 1, 0].map((n) => `{"n":${n},"pad":"é`),
    );
    expect(brief.decisions[0]).toMatchObject({ outcome: { status: "ok" } });
    expect(brief.decisions[0].payloadRemoved).toBeUndefined();
  });

  test("a session's timeline runs oldest first, and shows the allowed calls that have no outcome", async () => {
    const more = { session: "s-1" };
    const finished = await run(service, call("note", { n: 1 }, more));
    const open = (await service.decide(call("send", { n: 2 }, more))).decisionId;
    const denied = (await service.decide(call("unlisted", {}, more))).decisionId;
    expect(await found({ ...more, order: "asc", limit: 1 })).toEqual([finished, open, denied]);
    expect(await found({ ...more, unfinished: true })).toEqual([open]);

    const { stdout } = await service.cli(["audit", "timeline", "s-1"]);
    expect(stdout.split("\n").slice(1, 4)).toEqual([
      expect.stringMatching(`${finished} .* allow: granted +ok +{"n":1}$`),
      expect.stringMatching(`${open} .* allow: granted +none`),
      expect.stringMatching(`${denied} .* deny: unknown_tool`),
    ]);
  });

  test("a decision shows who approved it and when, and a canary that a Screen call met", async () => {
    const request = call("pay", { to: "a\u202eb" });
    const asked = await service.decide(request);
    expect((await service.record(asked.decisionId)).approval.answer).toBeUndefined();
    const token = await service.token("approver", { subject: { id: "f-1", roles: ["finance"] } });
    await service.ok("POST", `/v1/approvals/${asked.approval.id}/approve`, {
      token,
      body: { note: "checked" },
    });
    const id = await run(service, request);
    expect((await service.record(id)).canary).toBeUndefined();
    await service.ok("POST", "/v1/screen", { body: { decisionId: id, text: `see ${canary}` } });

    const answer = { status: "approved", by: "f-1", time: expect.any(String), note: "checked" };
    expect((await service.record(asked.decisionId)).approval).toMatchObject({ status: "pending", answer });
    expect(await service.record(id)).toMatchObject({ approval: { answer }, canary: true, screenings: [{}] });
    const { stdout } = await service.cli(["audit", "show", id]);
    for (const fact of ["approved by f-1", "a\\u202eb", "worker-1", "office", "canary", '"done"'])
      expect(stdout).toContain(fact);
  });

  test("admin events are listed by name, a page at a time", async () => {
    await service.api("POST", "/v1/bundles", { body: Buffer.from("not a bundle") });
    const first = await service.ok("GET", "/v1/acts?limit=1");
    expect(first.acts).toMatchObject([{ name: "bundle.refuse", details: { mode: "active" } }]);
    const { stdout } = await service.cli([
      "audit",
      "acts",
      "--name",
      "bundle.push",
      "--cursor",
      first.next,
      "--json",
    ]);
    expect(JSON.parse(stdout)).toEqual({
      acts: [expect.objectContaining({ name: "bundle.push", revision: "office" })],
    });
  });

  test.each([
    ["tenant", "globex"],
    ["server", "mail"],
  ])("a reader who is bound to a %s sees nothing beyond it, on any route", async (facet, value) => {
    const token = await service.token("auditor", { [facet]: value });
    const own = await run(service, call("note", { shared: facet }, { [facet]: value }));
    const other = await run(service, call("note", { shared: facet }));
    expect(await found({}, token)).toEqual([own]);
    expect(await found({ argument: `/shared=${facet}` }, token)).toEqual([own]);
    expect(await found({ [facet]: facet === "tenant" ? "acme" : "files" }, token)).toEqual([]);
    expect((await service.api("GET", `/v1/decisions/${other}`, { token })).status).toBe(404);
    const { acts } = await service.ok("GET", "/v1/acts", { token });
    expect(acts.map(({ name }) => name)).toEqual(facet === "tenant" ? ["token.create"] : []);

    const rows = parseLines(await exportText(service, "", token));
    expect(rows.map((row) => row[facet])).toEqual(Array(2 + acts.length).fill(value));
    expect(rows.filter((row) => "seq" in row || "chain" in row || "hash" in row)).toEqual([]);
    expect((await exportText(service, "?format=csv", token)).trim().split("\n")).toEqual([
      expect.any(String),
      expect.stringContaining(own),
    ]);
    const fed = [];
    for (let feed = { more: true }; feed.more; fed.push(...feed.rows)) {
      feed = await service.ok("POST", "/v1/audit/feed", { token, body: { cursor: feed.cursor } });
    }
    expect(fed).toEqual(rows);
    const verification = await verify(service, {}, token);
    expect([verification.intact, verification.rows, verification.chains]).toEqual([
      true,
      rows.length,
      undefined,
    ]);
    expect((await service.api("GET", "/v1/audit/checkpoints", { token })).status).toBe(403);
  });

  test("text that a driver or a spreadsheet might alter still verifies, and is no formula in CSV", async () => {
    const subjects = ["=1+1", "+1", "-1", "@a", " =1", "\ufeff=1", "＝1", 'a;"=1', "a;=1"];
    for (const subject of subjects) await service.decide(call("note", {}, { subject, session: "csv" }));
    const { decisionId } = await service.decide(call("note", { a: "x,\n=1" }, { session: "csv" }));
    await service.ok("POST", "/v1/complete", { body: { decisionId, status: "ok", executor: "\t\r\n=1" } });
    const lines = (await exportText(service, "?format=csv&session=csv")).split("\r\n");
    expect(lines.slice(1, 10).map((line) => /,acme,(.*),,csv,/.exec(line)[1])).toEqual([
      ...["'=1+1", "'+1", "'-1", "'@a", "' =1", "'\ufeff=1", "'＝1", `"a;'""=1"`, "a;'=1"],
    ]);
    expect(lines.slice(10)).toEqual([expect.stringMatching(/,"{""a"":""x,\\n=1""}",.*,ok,' {3}=1$/), ""]);
    expect((await verify(service)).faults).toEqual([]);
  });

  test("a query through OPA's API shows its input, with numbers as they were spelled", async () => {
    await service.push(regoBundle("allow := input.n > 1"));
    await service.ok("POST", "/v1/data/mcp/authz/allow", { body: '{"input":{"n":1.50}}' });
    await service.ok("POST", "/v1/bundles/rollback");
    const [{ decisionId }] = (await page({ limit: 1, brief: true })).decisions;
    const headers = { authorization: `Bearer ${service.adminToken}` };
    const text = await (await fetch(`${service.url}/v1/decisions/${decisionId}`, { headers })).text();
    expect(text).toContain('"input":{"n":1.50}');
    expect(JSON.parse(text)).toMatchObject({ api: "opa", result: true });
  });

  // PGlite takes no second connection, so jest reports this as skipped there.
  const withSql = store === "postgres" ? test : test.skip;

  withSql("filters that are common alone and rare together are searched in bounded steps", async () => {
    const rare = call("note", { rare: true }, { subject: "many", agent: "busy" });
    const ids = await decideAll(service, [rare]);
    await service.sql(
      `INSERT INTO octroi.records (id, chain, seq, type, subject, agent, allow, body, hash)
       SELECT overlay(gen_random_uuid()::text PLACING substr($1, 1, 13) || '-8' FROM 1)::uuid, $1::uuid, n, 'decision',
         CASE n % 2 WHEN 0 THEN 'many' END, CASE n % 2 WHEN 1 THEN 'busy' END, false, '{}', ''
       FROM generate_series(1, 10100) n`,
      ids,
    );
    ids.push(...(await decideAll(service, [rare])));
    for (const filters of [
      { subject: "many", agent: "busy" },
      { agent: "busy", allow: true },
      { argument: "/rare=true" },
    ]) {
      expect(await found({ ...filters, order: "asc" })).toEqual(ids);
      expect(await found(filters)).toEqual(ids.toReversed());
    }
    const { stdout } = await service.cli([
      "audit",
      "search",
      "--argument",
      "/rare=true",
      "--allow",
      "--json",
    ]);
    expect(JSON.parse(stdout).decisions).toHaveLength(2);
  });

  test.each([
    [["search", "--since", "last week"], 'cannot read "last week" as a date'],
    [["search", "--argument", "path"], "expected a JSON Pointer and a value"],
    [["show", "nothing"], "no decision has that id"],
    [["export", "--unfinished"], "need the format csv"],
    [["export", "--follow", "--tool", "note"], "leave out --tool"],
    [["prune"], "give either --before or --payloads-before"],
    [["prune", "--before", "2999-01-01"], "is in the future"],
    [["verify", "--file", "/dev/null"], "must be a plain file"],
  ])("audit %j names the cause", async (args, cause) => {
    expect(await service.cli(["audit", ...args])).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  });
});
