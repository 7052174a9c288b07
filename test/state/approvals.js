import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, countCodes, newClerk } from "./office.js";

export function approvalCases(replicas) {
  const approver = (id = "f-1", roles = ["finance"], tenant = undefined) =>
    replicas.one.token("approver", { subject: { id, roles }, tenant });
  const answer = (verb, { approval }, token) =>
    replicas.other.api("POST", `/v1/approvals/${approval.id}/${verb}`, { token });
  const listed = async (token) => (await replicas.other.ok("GET", "/v1/approvals", { token })).approvals;

  test("an approval covers one call by one subject, once, and retries share one request", async () => {
    const { one, other } = replicas;
    const clerk = newClerk();
    const call = clerk("refund", { id: "1" });
    const race = () => Promise.all([one, other, one, other].map((replica) => replica.decide(call)));
    const asked = await race();
    expect(countCodes(asked)).toEqual({ approval_required: 4 });
    expect(new Set(asked.map(({ approval }) => approval.id)).size).toBe(1);

    expect((await answer("approve", asked[0], await approver())).body).toMatchObject({
      status: "approved",
      decidedBy: "f-1",
    });
    expect(codeOf(await one.decide(clerk("refund", { id: "2" })))).toBe("approval_required");
    expect(codeOf(await one.decide(newClerk()("refund", { id: "1" })))).toBe("approval_required");
    const spent = await race();
    expect(countCodes(spent)).toEqual({ granted: 1, approval_required: 3 });
    const record = await one.record(spent.find(({ allow }) => allow).decisionId);
    expect(record.approval).toMatchObject({ id: asked[0].approval.id, decidedBy: "f-1" });
  });

  test.each([
    ["another agent", (call) => ({ ...call, subject: { ...call.subject, agent: "mailer" } })],
    ["the approver as its agent", (call) => ({ ...call, subject: { ...call.subject, agent: "f-1" } })],
    [
      "a default spelled out",
      (call) => ({ ...call, action: { name: "refund", arguments: { mode: "soft" } } }),
    ],
    ["no agent", (call) => ({ ...call, subject: { ...call.subject, agent: undefined } })],
    ["another role", (call) => ({ ...call, subject: { ...call.subject, roles: ["clerk", "temp"] } })],
    [
      "other properties",
      (call) => ({ ...call, environment: { server: "office", properties: { live: true } } }),
    ],
  ])("an approval is not spent by the same call with %s", async (_, change) => {
    const { one } = replicas;
    const call = newClerk({ agent: "helpdesk" })("refund");
    const asked = await one.decide(call);
    await answer("approve", asked, await approver());
    const changed = await one.decide(change(call));
    expect(codeOf(changed)).toBe("approval_required");
    expect(changed.approval.id).not.toBe(asked.approval.id);
    const reconnected = { ...call, environment: { server: "office", session: "new" } };
    expect(codeOf(await one.decide(reconnected))).toBe("granted");
  });

  test("an approver is shown the grant and the labels, and a new label needs a new approval", async () => {
    const { one } = replicas;
    const [clerk, token] = [newClerk(), await approver()];
    await one.decide(clerk("peek"));
    const asked = await one.decide(clerk("refund"));
    const { stdout } = await one.cli(["approval", "list"], { env: { OCTROI_TOKEN: token } });
    expect(stdout.slice(stdout.indexOf(asked.approval.id))).toMatch(/grant: +refund\n +labels: +private\n/);
    await answer("approve", asked, token);
    await one.decide(clerk("browse"));
    const again = await one.decide(clerk("refund"));
    expect(codeOf(again)).toBe("approval_required");
    expect((await listed(token)).find(({ id }) => id === again.approval.id).labels).toEqual([
      "private",
      "untrusted",
    ]);
  });

  test("an approver sees the normalized call without its secrets, on the command line too", async () => {
    const { one } = replicas;
    const password = randomUUID();
    const token = await approver();
    const asked = await one.decide(newClerk()("refund", { id: "a\u202eb", password }));
    const shown = (await listed(token)).find(({ id }) => id === asked.approval.id);
    expect(shown.action.arguments).toEqual({
      id: "a\u202eb",
      password: expect.stringMatching(/^hmac-sha256:/),
    });
    const { stdout } = await one.cli(["approval", "approve", asked.approval.id], {
      env: { OCTROI_TOKEN: token },
    });
    expect(stdout).toContain("approved");
    expect(stdout).toContain("a\\u202eb");
    expect(stdout).not.toContain(password);
  });

  test("neither the subject, another role, another tenant nor an admin can approve", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    const asked = await one.decide(clerk("refund"));
    const [otherRole, otherTenant] = [
      await approver("l-1", ["legal"]),
      await approver("f-2", ["finance"], "globex"),
    ];
    expect((await answer("approve", asked, await approver(clerk.subject.id))).body.code).toBe("own_call");
    expect((await answer("approve", asked, otherRole)).body.code).toBe("wrong_role");
    expect((await answer("approve", asked, otherTenant)).status).toBe(404);
    expect((await answer("approve", asked)).status).toBe(403);
    expect([await listed(otherRole), await listed(otherTenant)]).toEqual([[], []]);
    expect(codeOf(await one.decide(clerk("refund")))).toBe("approval_required");
  });

  test("a refused call stays refused", async () => {
    const { one } = replicas;
    const call = newClerk()("refund");
    const [asked, token] = [await one.decide(call), await approver()];
    await answer("refuse", asked, token);
    expect(await one.decide(call)).toMatchObject({
      reasons: [{ code: "denied" }],
      approval: { id: asked.approval.id, status: "refused" },
    });
    expect(codeOf(await one.decide({ ...call, subject: { ...call.subject, agent: "mailer" } }))).toBe(
      "denied",
    );
    expect((await answer("approve", asked, token)).status).toBe(409);
  });

  test("a refusal ends the same call's other requests, waiting or approved, and no other call's", async () => {
    const { one } = replicas;
    const [clerk, token] = [newClerk(), await approver()];
    const through = (agent, args) => ({ ...clerk("refund", args), subject: { ...clerk.subject, agent } });
    const calls = [through("a"), through("b"), through("c"), through("b", { id: "2" })];
    const [refused, waiting, approved, other] = await Promise.all(calls.map((call) => one.decide(call)));
    await answer("approve", approved, token);
    await answer("refuse", refused, token);

    expect((await answer("approve", waiting, token)).body.detail).toMatch("f-1 already refused this call");
    const again = await Promise.all(calls.map((call) => one.decide(call)));
    expect(again.map(codeOf)).toEqual(["denied", "denied", "denied", "approval_required"]);
    const pending = (await listed(token)).filter(({ subject }) => subject.id === clerk.subject.id);
    expect(pending.map(({ id }) => id)).toEqual([other.approval.id]);
    expect((await one.record(waiting.decisionId)).approval.answer).toMatchObject({ status: "refused" });
  });

  test("an approval expires", async () => {
    const { one } = replicas;
    const token = await approver();
    const [early, late] = [newClerk()("hurry"), newClerk()("hurry")];
    const [answered, waiting] = [await one.decide(early), await one.decide(late)];
    await answer("approve", answered, token);
    await sleep(510);
    expect((await answer("approve", waiting, token)).body.code).toBe("approval_expired");
    const again = await one.decide(early);
    expect(codeOf(again)).toBe("approval_required");
    expect(again.approval.id).not.toBe(answered.approval.id);
  });

  test("a subject's pending approvals are limited", async () => {
    const clerk = newClerk({ tenant: "loop" });
    const requests = Array.from({ length: 103 }, (_, index) => clerk("refund", { id: String(index) }));
    const { decisions } = await replicas.one.ok("POST", "/v1/decide/batch", { body: { requests } });
    expect(countCodes(decisions)).toEqual({ approval_required: 100, denied: 3 });
  });

  test("a server that only observes waives a grant and a listing, and nothing else", async () => {
    const { one } = replicas;
    const trial = (roles, name, args, more) =>
      one.decide(newClerk({ roles })(name, args, { environment: { server: "trial" }, ...more }));
    const observed = await trial(["guest"], "remove", { id: "1" });
    expect(observed).toMatchObject({ allow: true, reasons: [{ code: "observed" }, { code: "no_grant" }] });
    expect(observed.arguments).toEqual({ id: "1" });
    expect((await one.record(observed.decisionId)).arguments).toEqual({ id: "1" });
    expect(codeOf(await trial(["guest"], "remove", { extra: 1 }))).toBe("invalid_arguments");
    expect(codeOf(await trial(["clerk"], "refund"))).toBe("approval_required");
    expect(codeOf(await trial(["guest"], "unlisted"))).toBe("observed");
    expect(codeOf(await trial(["pilot"], "remove"))).toBe("no_grant");
    for (const name of ["remove", "unlisted"]) {
      expect(codeOf(await trial(["guest"], name, { extra: 1 }, { resource: { tenant: "globex" } }))).toBe(
        "cross_tenant",
      );
    }
  });
}
