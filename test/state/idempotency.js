import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, complete, countCodes, newClerk } from "./office.js";

export function idempotencyCases(replicas) {
  const keyed = (clerk, more, args = { id: "1" }) => clerk("remove", args, { idempotencyKey: "k", ...more });

  test("a repeat is in progress while the call runs, and a duplicate with its result after", async () => {
    const { one, other } = replicas;
    const call = keyed(newClerk());
    const first = await one.decide(call);
    const previous = { decisionId: first.decisionId };
    expect(await other.decide(call)).toMatchObject({
      allow: false,
      reasons: [{ code: "in_progress" }],
      previous,
    });
    await complete(one, first, { result: { removed: 1 } });
    const repeat = await other.decide(call);
    expect(repeat).toMatchObject({
      allow: false,
      reasons: [{ code: "duplicate" }],
      previous: { ...previous, result: { removed: 1 } },
    });
    expect(repeat).not.toHaveProperty("ticket");
    expect((await one.record(repeat.decisionId)).previous).toEqual(previous);
  });

  test("of racing repeats exactly one is allowed", async () => {
    const call = keyed(newClerk());
    const decisions = await Promise.all(
      Array.from({ length: 100 }, (_, index) => (index % 2 ? replicas.one : replicas.other).decide(call)),
    );
    expect(countCodes(decisions)).toEqual({ granted: 1, in_progress: 99 });
  });

  test("a key is scoped to tenant, subject and tool, and to the normalized arguments it first had", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    await one.decide(keyed(clerk));
    expect(codeOf(await one.decide(keyed(clerk, {}, { mode: "soft", id: "1" })))).toBe("in_progress");
    const changed = await one.decide(keyed(clerk, {}, { id: "2" }));
    expect([codeOf(changed), changed.previous]).toEqual(["denied", undefined]);
    expect(codeOf(await one.decide(keyed(newClerk())))).toBe("granted");
    expect(codeOf(await one.decide(keyed(newClerk({ id: clerk.subject.id, tenant: "globex" }))))).toBe(
      "granted",
    );
    expect(codeOf(await one.decide(clerk("login", {}, { idempotencyKey: "k" })))).toBe("granted");
  });

  test("a repeat gets no result that its subject may no longer see", async () => {
    const { one } = replicas;
    const manager = newClerk({ roles: ["manager"] });
    const look = (roles) =>
      one.decide(newClerk({ id: manager.subject.id, roles })("look", {}, { idempotencyKey: "k" }));
    await complete(one, await look(["manager"]), { result: { phone: "555-0100" } });
    expect((await look(["manager"])).previous.result).toEqual({ phone: "555-0100" });
    expect((await look(["clerk"])).previous).toEqual({ decisionId: expect.any(String) });
    expect(await look(["guest"])).not.toHaveProperty("previous");
  });

  test("a dedupe window catches an identical call whatever its key, until it closes", async () => {
    const { one, other } = replicas;
    const clerk = newClerk();
    await complete(one, await one.decide(clerk("move", { id: "\ud800" })));
    expect(codeOf(await other.decide(clerk("move", { id: "\ud800" }, { idempotencyKey: "new" })))).toBe(
      "duplicate",
    );
    expect(codeOf(await other.decide(clerk("move", { id: "2" })))).toBe("granted");
    await complete(one, await one.decide(clerk("nudge")));
    await sleep(310);
    expect(codeOf(await other.decide(clerk("nudge")))).toBe("granted");
  });

  test("not_run frees the key, and an error does not", async () => {
    const { one } = replicas;
    const call = keyed(newClerk());
    await complete(one, await one.decide(call), { status: "not_run" });
    const second = await one.decide(call);
    expect(second.allow).toBe(true);
    await complete(one, second, { status: "error" });
    expect(codeOf(await one.decide(call))).toBe("duplicate");
  });

  test("a retry after a lost answer gets the same answer, until the call has run", async () => {
    const { one, other } = replicas;
    const call = keyed(newClerk(), { requestId: "r" });
    const first = await one.decide(call);
    expect(await other.decide(call)).toEqual(first);
    expect(codeOf(await other.decide(call, await one.token("enforcer")))).toBe("in_progress");
    await complete(one, first);
    expect(codeOf(await other.decide(call))).toBe("duplicate");
  });

  test("a call whose outcome is unknown waits for a responder of its tenant to release it", async () => {
    const { one, other } = replicas;
    const call = keyed(newClerk());
    const { decisionId } = await one.decide(call);
    const release = async (tenant) =>
      (
        await other.cli(["release", decisionId], {
          env: { OCTROI_TOKEN: await one.token("responder", { tenant }) },
        })
      ).code;
    expect(await release("globex")).toBe(1);
    expect(codeOf(await one.decide(call))).toBe("in_progress");
    expect(await release("acme")).toBe(0);
    const again = await one.decide(call);
    expect(again.allow).toBe(true);
    expect((await one.record(decisionId)).release).toBeDefined();
    await complete(one, again);
    expect((await one.api("POST", `/v1/decisions/${again.decisionId}/release`)).status).toBe(409);
  });
}
