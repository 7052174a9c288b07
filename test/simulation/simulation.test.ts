import { join } from "node:path";
import { complete, newClerk, office } from "../state/office.js";
import { packBundle, regoBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { tempFolder } from "../support/files.js";
import { startService } from "../support/service.js";

const fileOf = (archive) => join(tempFolder({ "b.tar.gz": archive }), "b.tar.gz");
const current = packBundle(office, { revision: "current" });

// It drops the grant to remove, lets clerks refund unasked, lets guests look, and wants labels for a nudge.
const changes = {
  remove: { roles: ["nobody"] },
  refund: { approval: undefined },
  look: { roles: ["clerk", "guest"] },
  nudge: { unless_labels: ["private"] },
};
const candidate = packBundle(
  { ...office, grants: office.grants.map((grant) => ({ ...grant, ...changes[grant.id] })) },
  { revision: "candidate" },
);

const clerk = newClerk();
const guest = newClerk({ roles: ["guest"], tenant: "globex" });
let service, removed;

async function replay(archive, flags = [], token = service.adminToken) {
  const { code, stdout } = await service.cli(
    ["bundle", "replay", fileOf(archive), "--json", "--fail-on-change", ...flags],
    { env: { OCTROI_TOKEN: token } },
  );
  return { code, ...JSON.parse(stdout) };
}

beforeAll(async () => {
  service = await startService({ bundle: current });
  await service.push(candidate, "?mode=shadow");
  const keyed = clerk("remove", { id: "1" }, { idempotencyKey: "k" });
  removed = await service.decide(keyed);
  await complete(service, removed);
  const calls = [
    ...[
      keyed,
      clerk("refund"),
      guest("look"),
      clerk("look", { extra: 1 }),
      clerk("unlisted"),
      clerk("nudge"),
    ],
    ...[clerk("browse"), clerk("peek"), clerk("send"), clerk("pay", { amount: 1 })],
    ...[
      clerk("login", { password: "p" }),
      clerk("look", {}, { subjectToken: "bad" }),
      guest("remove", {}, { environment: { server: "trial" } }),
    ],
  ];
  for (const call of calls) await service.decide(call);
  await service.decide(
    { action: { name: "look" } },
    await service.token("enforcer", { server: "office", subject: { id: "u-1", roles: ["clerk"] } }),
  );
});
afterAll(() => service.stop());

test("a shadow changes no answer and no state, and its disagreements are counted and listed", async () => {
  const report = await eventually(async () => {
    const shadow = await service.ok("GET", "/v1/shadow");
    expect(shadow.counts).toEqual({
      agreed: 10,
      newlyAllowed: 2,
      newlyDenied: 2,
      changedTerms: 0,
      unknown: 0,
      shed: 0,
    });
    return shadow;
  });
  expect(removed).toMatchObject({ allow: true, revision: "current" });
  expect(report.disagreements.find(({ decisionId }) => decisionId === removed.decisionId)).toMatchObject({
    tool: "remove",
    active: { allow: true, revision: "current" },
    shadow: { allow: false, reason: "no_grant" },
  });
  expect(await service.sql("SELECT status FROM octroi.approvals")).toEqual([{ status: "pending" }]);
  expect(await service.ok("GET", "/metrics")).toContain(
    'octroi_shadow_evaluations_total{result="newly_denied"} 2',
  );

  const own = await service.ok("GET", "/v1/shadow", {
    token: await service.token("auditor", { tenant: "globex" }),
  });
  expect([own.counts, own.disagreements.map(({ subject }) => subject)]).toEqual([
    undefined,
    [guest.subject.id],
  ]);
});

test("replay against the revision that decided shows no difference, and says what it left out", async () => {
  const report = await replay(current);
  expect(report).toMatchObject({ code: 1, replayed: 13, unchanged: 13, unknown: { count: 1 } });
  expect((await replay(current, ["--ignore-unknown"])).code).toBe(0);
  expect(report.skipped.map(({ code, count }) => [code, count]).sort()).toEqual([
    ["never_judged", 1],
    ["secret_arguments", 1],
  ]);
});

test("replay against a candidate reports each change by tool, subject and reason, and can fail a job", async () => {
  const { code, newlyAllowed, newlyDenied, skipped } = await replay(candidate);
  expect(code).toBe(1);
  expect(newlyDenied).toMatchObject({
    count: 2,
    byTool: [{ value: "office/remove", count: 2 }],
    bySubject: [{ value: clerk.subject.id, count: 2 }],
    byReason: [{ value: "no_grant", count: 2 }],
    examples: [{ decisionId: removed.decisionId, arguments: '{"id":"1"}' }],
  });
  expect(newlyAllowed.byReason.map(({ value }) => value).sort()).toEqual(["approval_required", "no_grant"]);
  expect(skipped).toContainEqual(expect.objectContaining({ code: "labels_not_read", count: 1 }));
  expect((await service.cli(["bundle", "replay", fileOf(candidate)])).stdout).toMatch(
    /2 newly allowed, 2 newly denied[^]*granted -> no_grant/,
  );
});

test("replay keeps to its span and to its reader's tenant, and runs only signed policy", async () => {
  expect((await replay(candidate, ["--until", "1d"])).replayed).toBe(0);
  expect((await replay(candidate, [], await service.token("auditor", { tenant: "globex" }))).replayed).toBe(
    2,
  );
  expect(
    (await service.cli(["bundle", "replay", fileOf(candidate), "--since", "last week"])).stderr,
  ).toContain('cannot read "last week"');
  expect(
    (await service.api("POST", "/v1/replay", { body: regoBundle("allow := true", { key: null }) })).status,
  ).toBe(400);
});

test("replay uses each call's recorded clock, across pages", async () => {
  const parity = regoBundle('allow if regex.match(`[02468]000000$`, sprintf("%d", [time.now_ns()]))', {
    revision: "parity",
  });
  await service.push(parity);
  const since = new Date(Date.now()).toISOString();
  for (let batch = 0; batch < 12; batch++) {
    await service.ok("POST", "/v1/decide/batch", { body: { requests: Array(100).fill(clerk("look")) } });
  }
  expect(await replay(parity, ["--since", since])).toMatchObject({ code: 0, unchanged: 1200 });
});

test("shadow work that can't keep up is shed and counted, and delays no answer", async () => {
  await service.push(
    regoBundle('allow if replace("ab", substring(input.tool, 0, 0), "-")', { revision: "endless" }),
    "?mode=shadow",
  );
  const requests = Array(7).fill(clerk("look", { text: "x".repeat(1_000_000) }));
  const batches = await Promise.all(
    [1, 2, 3].map(() => service.ok("POST", "/v1/decide/batch", { body: { requests } })),
  );
  const judged = batches
    .flatMap(({ decisions }) => decisions)
    .filter(({ allow, reasons }) => allow || reasons[0].code === "denied");
  await eventually(async () => {
    const { counts } = await service.ok("GET", "/v1/shadow");
    // On a busy machine, a call this large may be refused before it reaches the policy.
    const counted = Object.values(counts).reduce((sum, count) => sum + count);
    expect(counted).toBeGreaterThanOrEqual(judged.length);
    expect(counted).toBeLessThanOrEqual(21);
    expect(counts.shed).toBeGreaterThan(0);
  });
  expect((await service.cli(["bundle", "unshadow"])).code).toBe(0);
  expect((await service.ok("GET", "/v1/bundles")).shadow).toBeNull();
});
