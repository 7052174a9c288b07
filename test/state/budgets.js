import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, complete, countCodes, newClerk } from "./office.js";

export function budgetCases(replicas) {
  test("a budget of five allows exactly five, and says when to try again", async () => {
    const { one, other } = replicas;
    const call = newClerk()("page");
    const decisions = await Promise.all(
      Array.from({ length: 40 }, (_, index) => (index % 2 ? one : other).decide(call)),
    );
    expect(countCodes(decisions)).toEqual({ granted: 5, budget_exhausted: 35 });
    const { retryAt, reasons } = decisions.find(({ allow }) => !allow);
    expect(Date.parse(retryAt) - Date.now()).toBeGreaterThan(3_500_000);
    expect(reasons[0].message).toContain(retryAt);
    expect(codeOf(await one.decide(newClerk()("page")))).toBe("granted");
  });

  test("denied, retried and not_run calls cost nothing", async () => {
    const { one } = replicas;
    const clerk = newClerk();
    await one.decide(clerk("page", { extra: 1 }));
    await complete(one, await one.decide(clerk("page")), { status: "not_run" });
    for (let tries = 0; tries < 3; tries++) await one.decide(clerk("page", {}, { requestId: "r" }));
    const rest = await Promise.all(Array.from({ length: 6 }, () => one.decide(clerk("page"))));
    expect(countCodes(rest)).toEqual({ granted: 4, budget_exhausted: 2 });
  });

  test("a requestId that is used again after its call has run pays again", async () => {
    const { one } = replicas;
    const call = newClerk()("pay", { amount: 0.2 }, { requestId: "r" });
    await complete(one, await one.decide(call));
    expect(codeOf(await one.decide(call))).toBe("budget_exhausted");
  });

  test("a sum is exact, and takes only amounts that are numbers from 0 up", async () => {
    const clerk = newClerk();
    const pay = async (amount) => codeOf(await replicas.one.decide(clerk("pay", { amount })));
    for (const amount of [-1, "0.1", null, [0.1], undefined])
      expect(await pay(amount)).toBe("invalid_arguments");
    const codes = [await pay(0.4), await pay(0.1), await pay(0.2), await pay(1e-9), await pay(0)];
    expect(codes).toEqual(["budget_exhausted", "granted", "granted", "budget_exhausted", "granted"]);
  });

  test("a new window starts empty, and an old call's refund does not reach it", async () => {
    const { one } = replicas;
    const call = newClerk()("ping");
    const first = await one.decide(call);
    await sleep(510);
    const second = await one.decide(call);
    await complete(one, first, { status: "not_run" });
    const third = await one.decide(call);
    const apart =
      Date.parse((await one.record(third.decisionId)).time) -
      Date.parse((await one.record(second.decisionId)).time);
    expect([first.allow, second.allow, third.allow]).toEqual([true, true, apart >= 500]);
  });
}
