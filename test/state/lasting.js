import { randomUUID } from "node:crypto";
import { packBundle } from "../support/bundles.js";
import { eventually } from "../support/eventually.js";
import { codeOf, newClerk, office } from "./office.js";

/** The office, with a grant that may be opened. The releases, which the upgrade tests give the office, know none. */
export function lastingOffice() {
  const settings = structuredClone(office);
  const { tools } = settings.servers.office;
  tools.mend = { ...tools.hurry, capability: "mend" };
  tools.audit = { ...tools.hurry, capability: "audit", kind: "read" };
  settings.grants.push({
    id: "mend",
    roles: ["clerk"],
    capabilities: ["mend", "audit"],
    approval: { roles: ["finance"], lasts: "2d" },
    budget: { calls: 4, per: "1h" },
  });
  const rule = (id) => ({ id, capabilities: ["mend"], when: { "/id": { in: [id], optional: true } } });
  settings.denies = [rule("forbidden"), { ...rule("held"), approval: { roles: ["legal"] } }];
  return settings;
}

/** Bundles by revision, which both stores share. */
const built = {};
const expires = new Date(Date.now() + 86_400_000).toISOString();

export function lastingCases(replicas, store) {
  const approver = (id = "f-1", roles = ["finance"]) =>
    replicas.one.token("approver", { subject: { id, roles } });
  // A busy replica may still be loading a bundle, and opens no grant until it has.
  const answer = (verb, { approval }, body, token) =>
    eventually(async () => {
      const options = { body, token: token ?? (await approver()) };
      const reply = await replicas.other.api("POST", `/v1/approvals/${approval.id}/${verb}`, options);
      expect(reply.body.code).not.toBe("unavailable");
      return reply;
    });
  const said = async (call) => codeOf(await replicas.one.decide(call));
  const statusOf = async ({ approval }) =>
    (await replicas.one.ok("GET", `/v1/approvals/${approval.id}`)).status;

  async function opened(span = "1h") {
    const clerk = newClerk();
    const asked = await replicas.one.decide(clerk("mend"));
    expect((await answer("approve", asked, { for: span })).body).toMatchObject({ status: "lasting" });
    return { clerk, asked };
  }

  test("it opens one grant to one subject, is listed and recorded, and can be ended", async () => {
    const { one } = replicas;
    const [clerk, env] = [newClerk(), { OCTROI_TOKEN: await approver() }];
    const [asked, waiting] = [await one.decide(clerk("mend")), await one.decide(clerk("audit"))];
    const { id } = asked.approval;
    const grant = /this subject under this grant:\n[^]*calls: 4[^]*office \/ mend, office \/ audit/;
    expect((await one.cli(["approval", "show", id], { env })).stdout).toMatch(grant);
    expect((await one.cli(["approval", "approve", id, "--for", "2d"], { env })).stdout).toMatch(grant);

    const allowed = await one.decide(clerk("audit"));
    const { approval } = await one.record(allowed.decisionId);
    expect(approval).toMatchObject({
      id,
      status: "lasting",
      decidedBy: "f-1",
      answer: { until: approval.expiresAt },
    });
    expect(await statusOf(waiting)).toBe("spent");
    expect(await said({ ...clerk("mend", { id: "2" }), subject: { ...clerk.subject, agent: "new" } })).toBe(
      "granted",
    );
    for (const other of [
      clerk("refund"),
      newClerk()("mend"),
      newClerk({ ...clerk.subject, tenant: "globex" })("mend"),
      newClerk({ ...clerk.subject, agent: "f-1" })("mend"),
    ])
      expect(await said(other)).toBe("approval_required");
    expect((await one.cli(["approval", "list", "--lasting"], { env })).stdout).toContain(`${id}  lasting`);

    expect((await answer("end", asked, {}, await approver("l-1", ["legal"]))).body.code).toBe("wrong_role");
    expect((await answer("end", asked, {})).body).toMatchObject({ status: "ended", endedBy: "f-1" });
    expect(await said(clerk("mend"))).toBe("approval_required");
    expect((await answer("end", asked, {})).body.detail).toBe("this approval was already ended by f-1");
  });

  test("deny rules, a refusal and the budget still apply", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    await answer("refuse", await one.decide(clerk("mend", { id: "refused" })), {});
    await answer("approve", await one.decide(clerk("mend")), { for: "1h" });
    expect(await said(clerk("mend", { id: "refused" }))).toBe("denied");
    expect(await said(clerk("mend", { id: "forbidden" }))).toBe("denied");
    const held = await one.decide(clerk("mend", { id: "held" }));
    expect(codeOf(held)).toBe("approval_required");
    expect((await answer("approve", held, {})).body.detail).toBe(
      "this call needs the role legal, and finance",
    );
    const both = await approver("b-1", ["legal", "finance"]);
    expect((await answer("approve", held, { for: "1h" }, both)).body.detail).toMatch("only once");
    const codes = [];
    for (const id of "abcde") codes.push(await said(clerk("mend", { id })));
    expect(codes).toEqual(["granted", "granted", "granted", "granted", "budget_exhausted"]);
  });

  test("it stays within the signed bound, and no allow outlives it", async () => {
    const { one } = replicas;
    const [asked, plain] = [await one.decide(newClerk()("mend")), await one.decide(newClerk()("refund"))];
    expect((await answer("approve", asked, { for: "49h" })).body.detail).toMatch("at most 2d");
    expect((await answer("approve", plain, { for: "1h" })).body.detail).toMatch("only once");
    expect([await statusOf(asked), await statusOf(plain)]).toEqual(["pending", "pending"]);

    const { clerk } = await opened("29s");
    const { approval, expiresAt } = await one.record((await one.decide(clerk("mend"))).decisionId);
    expect(expiresAt).toBe(approval.expiresAt);
    const lapsed = await opened("1ms");
    await eventually(async () => expect(await statusOf(lapsed.asked)).toBe("expired"));
    expect(await said(lapsed.clerk("mend"))).toBe("approval_required");
  });

  test.each(["subject", "session", "tool"])(
    "a block on a %s that it reaches ends it for good",
    async (field) => {
      const { one } = replicas;
      const [{ clerk, asked }, session] = [await opened(), randomUUID()];
      expect(await said(clerk("mend", {}, { environment: { server: "office", session } }))).toBe("granted");
      const value = { subject: clerk.subject.id, session, tool: "audit" }[field];
      const { id } = await one.ok("POST", "/v1/blocks", { body: { [field]: value, reason: "drill" } });
      await one.ok("DELETE", `/v1/blocks/${id}`);
      expect([await statusOf(asked), await said(clerk("mend"))]).toEqual(["voided", "approval_required"]);
    },
  );

  test("another tenant can't see it, end it or block it", async () => {
    const { one } = replicas;
    const { clerk, asked } = await opened();
    const token = await one.token("approver", {
      tenant: "globex",
      subject: { id: "g-1", roles: ["finance"] },
    });
    expect((await one.ok("GET", "/v1/approvals?status=lasting", { token })).total).toBe(0);
    expect((await answer("end", asked, {}, token)).body.code).toBe("unknown_approval");
    const { id } = await one.ok("POST", "/v1/blocks", {
      body: { tool: "mend", tenant: "globex", reason: "drill" },
    });
    await one.ok("DELETE", `/v1/blocks/${id}`);
    expect(await said(clerk("mend"))).toBe("granted");
  });

  test("replicas share its budget, erasure ends it, and the record still verifies and names its approver", async () => {
    const { one, other } = replicas;
    const { clerk, asked } = await opened();
    const calls = [..."abcdef"].map((id, at) => (at % 2 ? one : other).decide(clerk("mend", { id })));
    const allowed = (await Promise.all(calls)).filter(({ allow }) => allow);
    expect(allowed).toHaveLength(4);

    expect((await one.cli(["audit", "erase", "--subject", clerk.subject.id])).stdout).toMatch("1 approvals");
    expect((await answer("end", asked, {})).body.code).toBe("unknown_approval");
    expect((await one.cli(["audit", "show", allowed[0].decisionId])).stdout).toMatch(
      `${asked.approval.id}: approved by f-1`,
    );
    expect(await one.cli(["audit", "verify"])).toMatchObject({ code: 0 });
  });

  // Only PostgreSQL can be reached from outside the service.
  (store === "postgres" ? test : test.skip)(
    "a call names its approver after the answer's day is pruned",
    async () => {
      const { one } = replicas;
      const { clerk, asked } = await opened();
      expect(await said(clerk("mend"))).toBe("granted");
      await one.sql("DELETE FROM octroi.records WHERE type = 'admin' AND decision = $1", [asked.decisionId]);
      const { body } = await one.api("GET", `/v1/audit/export?format=csv&subject=${clerk.subject.id}`);
      expect(body.split("\n").filter((line) => line.split(",").includes("f-1"))).toHaveLength(1);
    },
  );

  test("a change of its grant or of one of its tools ends it for good, and no other change does", async () => {
    const { one } = replicas;
    const pushed = (revision, change, query) => {
      const settings = lastingOffice();
      change(settings);
      return one.push((built[revision] ??= packBundle(settings, { revision })), query);
    };
    const { clerk, asked } = await opened();
    const waiter = newClerk();
    const waiting = await one.decide(waiter("mend"));
    await pushed("other-grant", ({ grants }) => grants[0].roles.push("temp"));
    await pushed("own-grant", ({ grants }) => (grants.at(-1).expires = expires), "?mode=shadow");
    expect(await said(clerk("mend"))).toBe("granted");

    await one.ok("POST", "/v1/bundles/own-grant/activate");
    expect(await said(clerk("mend"))).toBe("approval_required");
    expect((await answer("approve", waiting, { for: "1h" })).body.code).toBe("changed_since");
    const again = await one.decide(waiter("mend"));
    expect((await answer("approve", again, { for: "2d" })).body.expiresAt).toBe(expires);
    await one.ok("POST", "/v1/bundles/rollback");
    expect([await statusOf(asked), await statusOf(again)]).toEqual(["outdated", "outdated"]);
    expect(await said(clerk("mend"))).toBe("approval_required");

    const last = await opened();
    await pushed("own-tool", ({ servers }) => (servers.office.tools.audit.schema = { type: "object" }));
    expect(await statusOf(last.asked)).toBe("outdated");
  });
}
