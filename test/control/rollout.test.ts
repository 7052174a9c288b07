import { join } from "node:path";
import { pino } from "pino";
import { readTrustedKey } from "../../server/bundle/keys.js";
import { loadOptions } from "../../server/cli/serve/configuration.js";
import { reviewBundle } from "../../server/authoring/warnings/bundle.js";
import { followRevisions } from "../../server/control/revisions.js";
import { makeKey, regoBundle, testKey } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { createDatabase, PATIENT, startService } from "../support/service.js";

const allowing = (tool, options) =>
  regoBundle(`allow if input.tool in {"always", "${tool}"}`, { revision: tool, ...options });
const fileOf = (archive) => join(tempFolder({ "b.tar.gz": archive }), "b.tar.gz");
const ask = (replica, name = "always") => replica.decide({ subject: { id: "u-1" }, action: { name } });
const [a, b, c] = ["a", "b", "feature/c"].map((tool) => allowing(tool));
const push = (body, query = "") => replicas[0].api("POST", `/v1/bundles${query}`, { body });
const allRun = (revision) =>
  eventually(async () =>
    expect(await Promise.all(replicas.map(async (it) => (await ask(it)).revision))).toEqual(
      replicas.map(() => revision),
    ),
  );

const nextKey = makeKey();

let replicas, databaseUrl;
beforeAll(async () => {
  databaseUrl = await createDatabase();
  replicas = await Promise.all(
    [1, 2, 3].map(() =>
      startService({
        databaseUrl,
        args: ["--bundle", fileOf(a), "--trust", nextKey.publicFile],
        config: PATIENT,
      }),
    ),
  );
});
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

test("racing first starts migrate once and activate once", async () => {
  await allRun("a");
  expect((await replicas[0].ok("GET", "/v1/bundles")).activations).toHaveLength(1);
  expect((await replicas[0].cli(["bundle", "rollback"])).stderr).toContain("nothing was active before a");
});

test("under load, a bundle is shadowed, replayed, activated and rolled back with no failed request", async () => {
  let running = true;
  const answers = [];
  const load = replicas.map(async (replica) => {
    for (let turn = 0; running; turn++)
      answers.push([["a", "b"][turn % 2], await ask(replica, ["a", "b"][turn % 2])]);
  });
  const cli = async (index, ...args) =>
    JSON.parse((await replicas[index].cli(["bundle", ...args, "--json"])).stdout);
  try {
    await cli(0, "push", fileOf(b), "--shadow");
    await eventually(async () => expect((await cli(1, "shadow")).counts.newlyAllowed).toBeGreaterThan(0));
    expect(new Set(answers.map(([, { revision }]) => revision))).toEqual(new Set(["a"]));
    const { newlyAllowed, newlyDenied } = await cli(2, "replay", fileOf(b));
    expect([newlyAllowed.byTool[0].value, newlyDenied.byTool[0].value]).toEqual(["b", "a"]);
    const { diff } = await cli(1, "activate", "b");
    expect(diff).toMatchObject({ from: "a", unjudged: [{ what: "the Rego changed" }] });
    await allRun("b");
    expect((await cli(2, "list")).shadow).toBeNull();
    await cli(2, "rollback");
    await allRun("a");
  } finally {
    running = false;
    await Promise.all(load);
  }

  const rows = await replicas[0].sql(
    "SELECT id, revision, allow FROM octroi.records WHERE type = 'decision'",
  );
  const recorded = new Map(rows.map(({ id, ...row }) => [id, row]));
  expect(answers.filter(([tool, { allow, revision }]) => allow !== (tool === revision))).toEqual([]);
  expect(answers.map(([, { decisionId }]) => recorded.get(decisionId))).toEqual(
    answers.map(([, { allow, revision }]) => ({ allow, revision })),
  );
  expect(new Set(answers.map(([, { revision }]) => revision))).toEqual(new Set(["a", "b"]));
});

test("a refused push names its cause, changes nothing and is on record", async () => {
  const refused = [
    [allowing("x", { key: null }), 400],
    [allowing("x", { key: makeKey() }), 400],
    [c.subarray(0, 200), 400],
    [regoBundle('allow if http.send({"method": "GET", "url": input.tool})'), 400],
    [regoBundle("allow := true", { settings: { servers: { s: { toolz: {} } } } }), 400],
    [allowing("x", { revision: "b" }), 409],
    [b, 409],
  ];
  const codes = [];
  for (const [archive, status] of refused) {
    const { body } = await push(archive);
    expect(body.status).toBe(status);
    codes.push(body.code);
  }
  expect(new Set(codes).size).toBe(refused.length);
  const acts = await replicas[0].sql(
    "SELECT body FROM octroi.records WHERE reason = 'bundle.refuse' ORDER BY id",
  );
  expect(acts.map(({ body }) => JSON.parse(body).details.code)).toEqual(codes);
  expect((await push(a)).body.changed).toBe(false);
  expect((await replicas[0].api("POST", "/v1/bundles/none%00/activate")).body.code).toBe("unknown_revision");
  await allRun("a");
});

test("the active bundle under another key's signature is reported and recorded, and activates nothing", async () => {
  const { stdout } = await replicas[0].cli(["bundle", "push", fileOf(allowing("a", { key: nextKey }))]);
  expect(stdout).toContain("a is now signed by the key");
  const { body } = await push(a);
  expect(body).toMatchObject({ changed: false, newSignature: true });
  const { acts } = await replicas[0].ok("GET", "/v1/acts?name=bundle.signature");
  expect(acts.map(({ details }) => details.formerKeyId === body.keyId).sort()).toEqual([false, true]);
});

test("racing pushes apply in order, and each rollback goes one revision further back", async () => {
  await Promise.all([replicas[1].push(c), replicas[2].push(allowing("d"))]);
  const { active, activations, replicas: listed } = await replicas[0].ok("GET", "/v1/bundles");
  expect(listed).toHaveLength(3);
  await allRun(active);
  const rolled = await Promise.all([0, 1].map((index) => replicas[index].ok("POST", "/v1/bundles/rollback")));
  expect(rolled.map(({ revision }) => revision).sort()).toEqual(["a", activations[0].behind]);
  await allRun("a");
  expect((await replicas[0].cli(["bundle", "activate", "feature/c"])).stdout).toContain(
    "feature/c is now active.\nCompared with a: 0 widened, 0 narrowed, 1 not judged.\n",
  );
});

test("a restart keeps the active bundle, whatever --bundle says", async () => {
  expect(await replicas[2].stop()).toBe(0);
  replicas[2] = await startService({ databaseUrl, args: ["--bundle", fileOf(a)], config: PATIENT });
  expect((await ask(replicas[2])).revision).toBe("feature/c");
  const { acts } = await replicas[2].ok("GET", "/v1/acts?name=bundle.refuse");
  expect(acts.filter(({ caller }) => caller.id === "serve --bundle")).toEqual([]);
});

test("a shadow that is slow to load does not hold up the active bundle's confirmation", async () => {
  await replicas[0].push(allowing("slow"), "?mode=shadow");
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  const slowly = async (text, values) => {
    if (values?.includes("slow")) await arrived;
    return replicas[0].sql(text, values);
  };
  const trusted = [await readTrustedKey(testKey().publicFile)];
  const revisions = followRevisions(loadOptions(trusted), pino({ enabled: false }), reviewBundle);
  await revisions.refresh({ query: slowly });
  expect([revisions.active.name, revisions.shadow]).toEqual(["feature/c", undefined]);
  arrive();
  await eventually(() => expect(revisions.shadow.name).toBe("slow"));
  revisions.close();
});

test("a replica that can't confirm the active revision denies and is not ready, until it can", async () => {
  const replica = await startService({ databaseUrl, config: { limits: { stale: "2s" } } });
  await replica.sql("ALTER TABLE octroi.control RENAME TO hidden");
  await eventually(async () => expect((await ask(replica)).reasons[0].code).toBe("unavailable"));
  expect((await replica.api("GET", "/readyz")).status).toBe(503);
  await replica.sql("ALTER TABLE octroi.hidden RENAME TO control");
  await eventually(async () => expect((await ask(replica)).allow).toBe(true));
  await replica.stop();
});

test.each([
  ["unsigned", () => allowing("b", { key: null })],
  ["signed, but another revision", () => allowing("e")],
])("a bundle that is put in the database by hand, %s, never runs", async (_, make) => {
  await replicas[0].sql("UPDATE octroi.bundles SET archive = $1 WHERE revision = 'b'", [make()]);
  await replicas[0]
    .sql(`INSERT INTO octroi.activations (revision, act, made_by, made_at) VALUES ('b', 'push', 'x', now());
    UPDATE octroi.control SET epoch = epoch + 1`);
  // No notice was sent, so it is polling that finds the change.
  await allRun(undefined);
  expect((await ask(replicas[1])).reasons[0].code).toBe("no_policy");
  await replicas[1].ok("POST", "/v1/bundles/a/activate");
  await allRun("a");
});
