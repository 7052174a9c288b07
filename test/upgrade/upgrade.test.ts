// Each release fills a store. Today's code must open all of it, and serve the released client and command line.
import { join } from "node:path";
import { pino } from "pino";
import { indexAll } from "../../server/audit/index/upkeep.js";
import { closeReader } from "../../server/audit/reader/reader.js";
import { openPostgres } from "../../server/store/postgres.js";
import { codeOf, complete, newClerk, office, redeem } from "../state/office.js";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { releaseOf, SCHEMAS } from "../support/release.js";
import { startService } from "../support/service.js";
import { makeHistory, PINNED, readFeed, releasedBundle } from "./history.js";

/** With no audit key in the environment, the service keeps one in its data folder. */
const env = { OCTROI_AUDIT_KEY: undefined };
/** Tickets must outlast the restart, however slow it is. */
const config = { limits: { allow: "10m" } };

const UPGRADES = SCHEMAS.flatMap((schema) => ["postgres", "pglite"].map((store) => [schema, store]));

describe.each(UPGRADES)("after an upgrade from schema %i on %s", (schema, store) => {
  let release, before, service;
  // The first release had no search index and no commands. PGlite's tables can't be watched from here.
  const hasIndex = schema >= 6 && store === "postgres";
  const codeFor = async (call) => codeOf(await service.decide(call, before.tokens.enforcer));
  const sameSubject = ({ subject }, ...call) => newClerk(subject)(...call);

  beforeAll(async () => {
    release = await releaseOf(schema);
    const bundle = await releasedBundle(release, "office", hasIndex);
    // A deployment goes on naming the bundle that it first started with.
    const args = ["--dev", "--bundle", join(tempFolder({ "office.tar.gz": bundle }), "office.tar.gz")];
    const old = await release.start({ store, env, config, args: ["--dev"] });
    try {
      before = await makeHistory(old, bundle, hasIndex);
      if (hasIndex)
        await eventually(async () => expect(await old.sql("SELECT FROM octroi.segments")).not.toEqual([]));
    } finally {
      await old.stop();
    }
    service = await startService({ store, env, args, dataDir: old.dataDir, databaseUrl: old.databaseUrl });
  });
  afterAll(() => service?.stop());

  test("every listing and record has all that it had", async () => {
    for (const [path, { replicas: _, ...answer }] of Object.entries(before.answers))
      expect({ [path]: await service.ok("GET", path) }).toMatchObject({ [path]: answer });
  });

  test("the background jobs that finish the upgrade all succeed", async () => {
    await eventually(() =>
      expect(service.output.join("\n")).toMatch(/every background job has run|could not/),
    );
    expect(service.output.filter((line) => line.includes("could not"))).toEqual([]);
  });

  if (hasIndex)
    test("stored commands are found by a file that they could reach, and by their grant", async () => {
      const found = async (query) =>
        (await service.ok("GET", `/v1/decisions?target=/srv/conf/pay.yaml&${query}`)).decisions;
      async function check() {
        const ways = (await found("")).map(({ reached, decisionId }) => [reached?.by ?? "name", decisionId]);
        expect(Object.fromEntries(ways)).toEqual(before.commands);
        expect((await found("grant=reads")).map(({ reached }) => reached.by).sort()).toEqual([
          "folder",
          "glob",
        ]);
      }
      await check();
      // The release's filters are gone. They are made again once their rows are old enough.
      const db = openPostgres({
        url: service.databaseUrl,
        timeoutMs: 30_000,
        log: pino({ level: "silent" }),
      });
      await indexAll(db.reports, Date.now() + 120_000).finally(() => db.close());
      expect(await service.sql("SELECT FROM octroi.segments WHERE bloom IS NULL")).toEqual([]);
      await check();
    });

  test("a pin still matches its definition, and no other", async () => {
    const { subject, environment } = newClerk()("look");
    const listed = async (tool) =>
      (await service.ok("POST", "/v1/tools/filter", { body: { subject, environment, tools: [tool] } })).tools;
    expect(await listed(PINNED)).toHaveLength(1);
    expect(await listed({ ...PINNED, description: "changed" })).toEqual([]);
  });

  test("an export has the same lines", async () => {
    const { body } = await service.api("GET", "/v1/audit/export?format=jsonl");
    expect(body.split("\n")).toEqual(expect.arrayContaining(before.exported.split("\n")));
  });

  test("tokens keep their rights and bindings, and a revoked one stays revoked", async () => {
    const { otherTenant, revoked, enforcer } = before.tokens;
    expect(await service.ok("GET", "/v1/whoami", { token: enforcer })).toMatchObject({
      role: "enforcer",
      server: "office",
    });
    expect((await service.ok("GET", "/v1/decisions", { token: otherTenant })).decisions).toEqual([]);
    expect((await service.api("GET", "/v1/whoami", { token: revoked })).status).toBe(401);
  });

  test.each([
    ["read", "granted"],
    ["denied", "no_grant"],
    ["finished", "duplicate"],
    ["running", "in_progress"],
    ["refused", "denied"],
    ["paid", "budget_exhausted"],
    ["blocked", "blocked"],
  ])("the %s call is now answered with %s", async (name, code) => {
    expect(await codeFor(before.calls[name])).toBe(code);
  });

  test("an approval is spent once, and a pending one can still be given", async () => {
    const { calls, decisions, tokens } = before;
    expect([await codeFor(calls.approved), await codeFor(calls.approved)]).toEqual([
      "granted",
      "approval_required",
    ]);
    const approve = (body) =>
      service.api("POST", `/v1/approvals/${decisions.pending.approval.id}/approve`, {
        token: tokens.approver,
        body,
      });
    expect((await approve({ for: "1h" })).body.detail).toMatch("only once");
    expect((await approve({})).body).toMatchObject({ status: "approved", lasting: false });
    expect(await codeFor(calls.pending)).toBe("granted");
  });

  test("what is left of a budget can be spent, labels still count, and a block can be lifted", async () => {
    const { calls, block } = before;
    expect(await codeFor(sameSubject(calls.paid, "pay", { amount: 0.1 }))).toBe("granted");
    expect(await codeFor(sameSubject(calls.private, "send"))).toBe("tainted");
    await service.ok("DELETE", `/v1/blocks/${block.id}`);
    expect(await codeFor(calls.blocked)).toBe("granted");
  });

  test("a ticket is redeemed once, and a running call can be completed", async () => {
    const { calls, decisions, tokens } = before;
    const spend = async () => (await redeem(service, decisions.ticketed.ticket, tokens.enforcer)).status;
    expect([await spend(), await spend()]).toEqual([200, 409]);
    await complete(service, decisions.running, { result: { removed: 2 } }, tokens.enforcer);
    expect((await service.decide(calls.running)).previous.result).toEqual({ removed: 2 });
  });

  test("a secret argument gets the digest that it had", async () => {
    const [earlier, now] = [before.decisions.secret, await service.decide(before.calls.secret)];
    const digestOf = async ({ decisionId }) => (await service.record(decisionId)).arguments.password;
    expect(await digestOf(earlier)).toMatch(/^hmac-sha256:/);
    expect(await digestOf(now)).toBe(await digestOf(earlier));
  });

  test.each(["url", "grpcUrl"])("the released client makes every call at the service's %s", async (field) => {
    const { Octroi } = await release.client();
    const client = new Octroi({ url: service[field], token: before.tokens.enforcer, timeoutMs: 60_000 });
    const clerk = newClerk();
    const { subject, environment } = clerk("look");
    const [read, write, invalid] = await Promise.all(
      [clerk("look"), clerk("remove"), clerk("look", { extra: 1 })].map((call) => client.decide(call)),
    );
    expect([read, write, invalid].map(codeOf)).toEqual(["granted", "granted", "invalid_arguments"]);
    const result = { phone: "555-0100", city: "Oslo" };
    const screened = await client.complete({ decisionId: read.decisionId, status: "ok", result });
    expect(screened.result).toEqual({ phone: expect.stringContaining("REDACTED"), city: "Oslo" });
    expect((await client.redeem(write.ticket)).action.arguments).toEqual({});
    const tools = [{ name: "look" }, { name: "unlisted" }];
    expect((await client.filterTools({ subject, environment, tools })).tools).toMatchObject([
      { name: "look" },
    ]);
    expect((await client.screen({ text: "plain" })).text).toBe("plain");
    client.close();
  });

  test("a feed's cursor goes on where it was", async () => {
    const { decisionId } = await service.decide(newClerk()("look"));
    const { ids } = await readFeed(service, before.cursor);
    expect(ids).toContain(decisionId);
    expect(ids).not.toContain(before.decisions.read.decisionId);
  });

  test("old and new rows verify against the old checkpoints, with the released command line", async () => {
    const lines = before.checkpoints.map((checkpoint) => JSON.stringify(checkpoint));
    const file = join(tempFolder({ "kept.jsonl": lines.join("\n") }), "kept.jsonl");
    const { stdout } = await release.octroi(["audit", "verify", "--json", "--checkpoints", file], {
      env: { OCTROI_URL: service.url, OCTROI_TOKEN: service.adminToken },
    });
    expect(lines).not.toEqual([]);
    expect(JSON.parse(stdout)).toMatchObject({ intact: true, sealsChecked: true });
  });

  test("every stored bundle can be activated or rolled back to, but no new one with the released pack", async () => {
    const guest = before.calls.denied;
    await service.push(packBundle(office, { revision: "upgraded" }));
    await service.ok("POST", "/v1/bundles/rollback");
    expect(await service.decide(newClerk()("look"))).toMatchObject({ allow: true, revision: "office" });
    await service.ok("POST", "/v1/bundles/rollback");
    expect(await service.decide(guest)).toMatchObject({ allow: true, revision: "own-rego" });
    await service.ok("POST", "/v1/bundles/candidate/activate");
    expect(await service.decide(guest)).toMatchObject({ allow: false, revision: "candidate" });
    await service.ok("POST", "/v1/bundles/office/activate");
    expect(await codeFor(guest)).toBe("no_grant");

    const again = await releasedBundle(release, "again");
    for (const query of ["", "?mode=shadow", "?mode=verify"])
      await expect(service.push(again, query)).rejects.toThrow(/400.*init --upgrade/);
  });
});

afterAll(() => closeReader());
