import { randomUUID } from "node:crypto";
import { complete, newClerk, redeem } from "./office.js";

export function ticketCases(replicas) {
  test("a write has a ticket and a read has none; the record shows neither", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    expect(await one.decide(clerk("look"))).not.toHaveProperty("ticket");
    const { ticket, decisionId } = await one.decide(clerk("remove"));
    expect(JSON.stringify(await one.record(decisionId))).not.toContain(ticket.split(".")[1]);
  });

  test("one of racing executors gets the exact call, and alone may complete it", async () => {
    const { one, other } = replicas;
    const clerk = newClerk();
    const executor = await one.token("enforcer", { server: "office" });
    const decision = await one.decide(clerk("remove", { id: "7" }));
    const answers = await Promise.all(
      [one, other, one, other].map((replica) => redeem(replica, decision.ticket, executor)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
    expect(answers.find(({ status }) => status === 200).body).toEqual({
      decisionId: decision.decisionId,
      subject: clerk.subject,
      action: { name: "remove", method: "tools/call", arguments: { id: "7" } },
      environment: { server: "office" },
      expiresAt: decision.expiresAt,
    });
    expect((await complete(one, decision)).status).toBe(403);
    expect((await complete(one, decision, {}, executor)).status).toBe(200);
  });

  test("a guessed ticket, another tenant's and a completed call's are refused", async () => {
    const { one } = replicas;
    const decision = await one.decide(newClerk()("remove"));
    for (const guess of [decision.decisionId, `${decision.ticket}x`, `${decision.ticket}.`, "\u0000"]) {
      expect((await redeem(one, guess)).status).toBe(404);
    }
    expect(
      (await redeem(one, decision.ticket, await one.token("enforcer", { tenant: "globex" }))).status,
    ).toBe(404);
    await complete(one, decision, { status: "not_run" });
    expect((await redeem(one, decision.ticket)).body.code).toBe("ticket_spent");
  });

  test("a secret argument reaches the tool and the executor, and the record only as a keyed digest", async () => {
    const { one, other } = replicas;
    const password = randomUUID();
    const clerk = newClerk();
    const decision = await one.decide(clerk("login", { password }));
    expect(decision.arguments.password).toBe(password);
    expect((await redeem(other, decision.ticket)).body.action.arguments).toEqual({ password });

    const refused = [
      await one.decide(clerk("login", { password, extra: 1 })),
      await one.decide(clerk("login", { password }, { subjectToken: "x" })),
    ];
    for (const { decisionId } of [decision, ...refused]) {
      const record = await one.record(decisionId);
      expect(JSON.stringify(record)).not.toContain(password);
      expect(record.request.action.arguments.password).toMatch(/^hmac-sha256:/);
    }
  });
}
