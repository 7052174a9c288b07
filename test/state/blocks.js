import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { codeOf, newClerk, redeem } from "./office.js";

export function blockCases(replicas) {
  const block = (body, token) =>
    replicas.one.ok("POST", "/v1/blocks", { body: { reason: "incident 12", ...body }, token });
  const lift = ({ id }, token) => replicas.one.api("DELETE", `/v1/blocks/${id}`, { token });
  const answers = (call, code) =>
    eventually(async () => expect(codeOf(await replicas.other.decide(call))).toBe(code));

  test.each(["subject", "agent", "session", "server", "tool", "kind"])(
    "a block on a %s reaches every replica, until lifted",
    async (field) => {
      const clerk = newClerk({ agent: "a\u0000".repeat(300) });
      const call = clerk("remove", {}, { environment: { server: "office", session: "s" } });
      const values = {
        subject: clerk.subject.id,
        agent: clerk.subject.agent,
        session: "s",
        server: "office",
        tool: "remove",
        kind: "destructive",
      };
      const added = await block({ [field]: values[field] });
      await answers(call, "blocked");
      expect(JSON.stringify(await replicas.one.decide(call))).not.toContain("incident 12");
      await lift(added);
      await answers(call, "granted");
    },
  );

  test("a block on a kind stops a tool whose kind nothing tells, and no tool of another kind", async () => {
    const clerk = newClerk();
    const added = await block({ kind: "destructive" });
    await answers(clerk("unlisted", {}, { environment: { server: "trial" } }), "blocked");
    await answers(clerk("look"), "granted");
    await lift(added);
    await answers(clerk("remove"), "granted");
  });

  test("a block voids waiting approvals and unspent tickets for good", async () => {
    const { one, other } = replicas;
    const clerk = newClerk();
    const [asked, allowed] = [await one.decide(clerk("refund")), await one.decide(clerk("remove"))];
    await lift(await block({ subject: clerk.subject.id }));
    expect((await redeem(other, allowed.ticket)).body.code).toBe("ticket_blocked");
    const token = await one.token("approver", { subject: { id: "f-1", roles: ["finance"] } });
    expect(
      (await other.api("POST", `/v1/approvals/${asked.approval.id}/approve`, { token })).body.detail,
    ).toContain("voided");
    await sleep(5);
    expect((await redeem(other, (await one.decide(clerk("remove"))).ticket)).status).toBe(200);
  });

  test("a block expires, applies to a server that only observes, and hides what it stops", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    const { code } = await one.cli([
      "block",
      "add",
      "--subject",
      clerk.subject.id,
      "--reason",
      "test",
      "--for",
      "1h",
    ]);
    expect(code).toBe(0);
    await answers(clerk("remove", {}, { environment: { server: "trial" } }), "blocked");
    const listing = { subject: clerk.subject, environment: { server: "office" }, tools: [{ name: "look" }] };
    expect((await one.ok("POST", "/v1/tools/filter", { body: listing })).tools).toEqual([]);

    const brief = newClerk();
    await block({ subject: brief.subject.id, for: "100ms" });
    await answers(brief("look"), "granted");
    const { stdout } = await one.cli(["block", "list"]);
    expect([stdout.includes(clerk.subject.id), stdout.includes(brief.subject.id)]).toEqual([true, false]);
  });

  test("a tenant's responder stops, sees and lifts its own tenant alone", async () => {
    const { one } = replicas;
    const [id, token] = [randomUUID(), await one.token("responder", { tenant: "initech" })];
    const global = await block({ agent: randomUUID() });
    const own = await block({ subject: id }, token);
    await answers(newClerk({ id, tenant: "initech" })("look"), "blocked");
    await answers(newClerk({ id })("look"), "granted");
    expect((await one.ok("GET", "/v1/blocks", { token })).blocks.map((it) => it.id)).toEqual([own.id]);
    expect((await lift(global, token)).status).toBe(404);
    await expect(block({ subject: id, tenant: "acme" }, token)).rejects.toThrow("403");
    await expect(block({ subject: id, tool: "look" })).rejects.toThrow("exactly one");
  });
}
